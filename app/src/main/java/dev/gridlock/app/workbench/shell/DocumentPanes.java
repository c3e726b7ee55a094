package dev.gridlock.app.workbench.shell;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.gridlock.app.job.EvidenceFiles;
import dev.gridlock.app.job.SourceRoots;
import dev.gridlock.app.workbench.document.Document;
import dev.gridlock.app.workbench.document.Settings;
import dev.gridlock.app.workbench.document.ViewState;
import dev.gridlock.app.workbench.ui.View;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.RankState;
import dev.gridlock.simulator.trace.Trace;
import dev.gridlock.views.replay.Playback;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.stream.Stream;
import javafx.application.Platform;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.value.ObservableValue;
import javafx.scene.Node;
import org.jspecify.annotations.Nullable;

/// Gives each document the panes that have something to show of it. Where they are docked is
/// remembered for each kind of document; which are in front, only for the document itself.
public final class DocumentPanes {
  private static final double WIDE = 1500;

  private final Dock dock;
  private final Settings settings;
  private final Map<Document, Arrangement> own = new WeakHashMap<>();
  private final ObjectProperty<Set<View>> offered = new SimpleObjectProperty<>(Set.of());
  private @Nullable Document current;
  private boolean scripted;

  public DocumentPanes(Dock dock, Settings settings) {
    this.dock = dock;
    this.settings = settings;
  }

  /// Whether the document on show has use for the pane.
  public ObservableValue<Boolean> offers(View view) {
    return offered.map(views -> views.contains(view));
  }

  /// With `others`, another document is open to compare with.
  public void show(Document document, boolean others, double width) {
    ViewState here = document.viewState().getValue();
    boolean scenario = document.script().getValue() != null;
    Set<View> wanted =
        scenario ? ofScenario(here) : ofJob(requireNonNull(document.evidence().getValue()), others);
    if (document.equals(current) && wanted.equals(offered.get())) {
      return;
    }
    store();
    current = document;
    scripted = scenario;
    offered.set(wanted);
    Arrangement usual = usual(width);
    Arrangement known = own.get(document);
    Node focused = dock.getScene() == null ? null : dock.getScene().getFocusOwner();
    dock.arrange(
        known != null
            ? known.showing(wanted, usual)
            : Arrangement.load(settings, key()).orElse(usual).showing(wanted, usual).reset());
    if (focused != null) {
      Platform.runLater(() -> (focused.getScene() == null ? dock : focused).requestFocus());
    }
  }

  public void reset(double width) {
    dock.arrange(usual(width).showing(offered.get(), usual(width)));
  }

  public void store() {
    if (current != null) {
      Arrangement now = dock.arrangement();
      own.put(current, now);
      // Without some of its groups, an arrangement would not suit the next document.
      if (now.groups().size() > 1 && (scripted || offered.get().contains(View.DIFF))) {
        now.store(settings, key());
      }
    }
  }

  private String key() {
    return scripted ? "dock" : "job-dock";
  }

  private Arrangement usual(double width) {
    return scripted ? Arrangement.forScenario(width >= WIDE) : Arrangement.forJob();
  }

  private static Set<View> ofScenario(@Nullable ViewState here) {
    Set<View> views = EnumSet.copyOf(Arrangement.forScenario(false).views());
    if (here == null || here.playback().trace().teamSlots() == null) {
      views.remove(View.TEAMS);
    }
    return views;
  }

  private static Set<View> ofJob(EvidenceFiles job, boolean others) {
    Playback playback = job.playback();
    Trace trace = playback.trace();
    boolean calls = trace.calls().size() > 0;
    List<CallSite> stacks =
        Stream.concat(
                trace.calls().sites().values().stream(),
                trace.observations().stream().flatMap(seen -> Stream.ofNullable(seen.stack())))
            .toList();
    Map<View, Boolean> useful = new EnumMap<>(View.class);
    useful.put(View.DIFF, playback.ranks() > 1);
    useful.put(View.TIMELINE, calls);
    useful.put(View.TRAFFIC, calls);
    useful.put(View.COMPARE, calls && others);
    useful.put(View.WAITS, calls || !trace.roster().ranksThatAre(RankState.BLOCKED).isEmpty());
    useful.put(View.STACKS, !stacks.isEmpty());
    useful.put(
        View.SOURCE,
        stacks.stream().anyMatch(stack -> SourceRoots.isSource(stack.own().location().file())));
    useful.put(View.EVIDENCE, !job.names().isEmpty());
    useful.put(View.SEARCH, !job.names().isEmpty());
    useful.put(View.NODES, !trace.roster().hosts().isEmpty());
    useful.put(View.GRID, playback.ranks() > 0);
    useful.put(View.INSPECTOR, playback.ranks() > 0);
    return Arrangement.forJob().views().stream()
        .filter(view -> useful.getOrDefault(view, true))
        .collect(toSet());
  }
}
