package dev.gridlock.app.workbench.panes;

import dev.gridlock.app.job.EvidenceFiles;
import dev.gridlock.app.workbench.document.BackgroundTask;
import dev.gridlock.app.workbench.document.UserSource;
import dev.gridlock.app.workbench.document.Workspace;
import dev.gridlock.app.workbench.editor.EditorPane;
import dev.gridlock.app.workbench.editor.SourcePane;
import dev.gridlock.app.workbench.ui.Controls;
import dev.gridlock.app.workbench.ui.Overlay;
import dev.gridlock.app.workbench.ui.View;
import dev.gridlock.app.workbench.whatif.WhatIf;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.views.paint.Theme;
import dev.gridlock.views.picture.NodesPicture;
import dev.gridlock.views.picture.TeamSlotsPicture;
import dev.gridlock.views.picture.WaitGraphPicture;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.Consumer;
import javafx.beans.value.ObservableValue;
import javafx.scene.Node;
import javafx.scene.control.SplitPane;
import org.jspecify.annotations.Nullable;

/// Makes each pane when it is first needed, and leads from a citation to the pane that shows it.
public final class Panes {
  private final Workspace workspace;
  private final ObservableValue<Theme> theme;
  private final Consumer<View> reveal;
  private final WhatIf whatIf;
  private final UserSource userSource;
  private final Overlay overlay;
  private final Map<View, Node> made = new EnumMap<>(View.class);
  private @Nullable HostsPane hosts;

  /// `reveal` brings a pane to the front.
  public Panes(
      Workspace workspace,
      ObservableValue<Theme> theme,
      Consumer<View> reveal,
      UserSource userSource,
      Overlay overlay) {
    this.userSource = userSource;
    this.overlay = overlay;
    this.workspace = workspace;
    this.theme = theme;
    this.reveal = reveal;
    whatIf = new WhatIf(workspace, theme, reveal);
  }

  public WhatIf whatIf() {
    return whatIf;
  }

  public Node get(View view) {
    return made.computeIfAbsent(view, this::make);
  }

  public EditorPane editor() {
    return (EditorPane) get(View.EDITOR);
  }

  public SourcePane source() {
    return (SourcePane) get(View.SOURCE);
  }

  /// What takes the place of the docked panes for descriptions of hosts.
  public Node hostsPage() {
    hosts = new HostsPane(workspace);
    SplitPane page = new SplitPane(hosts, new ProblemsPane(workspace, this::cite));
    page.setDividerPositions(0.68);
    page.setId("hosts");
    return Controls.styled(page, "container-branch");
  }

  /// What takes the place of the docked panes for a profile.
  public Node profilePage() {
    return new ProfilePane(workspace, theme, new ProblemsPane(workspace, this::cite));
  }

  /// Shows a line of the scenario, of the evidence or of the user's source, or a host.
  public void cite(Location at) {
    EvidenceFiles job = workspace.evidence().getValue();
    if (workspace.script().getValue() != null) {
      reveal.accept(View.EDITOR);
      editor().goTo(at);
    } else if (hosts != null && workspace.hosts().getValue() != null) {
      hosts.reveal(at.file());
    } else if (job != null && job.contains(at.file())) {
      reveal.accept(View.EVIDENCE);
      ((EvidencePane) get(View.EVIDENCE)).open(at);
    } else if (job != null) {
      reveal.accept(View.SOURCE);
      source().open(at);
    }
  }

  /// Zooms the timeline to the first divergence, now or when it next comes to the front.
  public void showDivergence() {
    ((TimelinePane) get(View.TIMELINE)).showDivergence();
  }

  /// Whether a pane still waits for work of its own.
  public boolean isBusy() {
    return made.values().stream()
        .anyMatch(pane -> pane instanceof BackgroundTask.Owner owner && owner.isBusy());
  }

  private Node make(View view) {
    Node pane =
        switch (view) {
          case EDITOR -> new EditorPane(workspace);
          case GRID -> new ProcessGridPane(workspace, theme);
          case NODES -> PicturePane.of(workspace, theme, NodesPicture::of);
          case TEAMS -> PicturePane.of(workspace, theme, TeamSlotsPicture::of);
          case WAITS -> {
            var cache = new WaitGraphPicture.Cache();
            yield PicturePane.of(workspace, theme, context -> WaitGraphPicture.of(context, cache));
          }
          case TIMELINE -> new TimelinePane(workspace, theme, this::cite);
          case PROBLEMS -> new ProblemsPane(workspace, this::cite);
          case INSPECTOR -> new InspectorPane(workspace, this::cite);
          case STACKS -> new StacksPane(workspace, this::cite);
          case EVIDENCE -> new EvidencePane(workspace);
          case COMPARE -> new ComparePane(workspace, theme);
          case WHAT_IF -> whatIf.heatMap();
          case VERSUS -> whatIf.versus();
          case TRAFFIC -> whatIf.traffic();
          case DIFF -> new DiffPane(workspace, this::cite);
          case SOURCE -> new SourcePane(workspace, userSource, overlay);
          case SEARCH -> new SearchPane(workspace, this::cite);
          case LINKS -> whatIf.links();
        };
    pane.setId("pane-" + Words.label(view));
    return Controls.styled(pane, "pane");
  }
}
