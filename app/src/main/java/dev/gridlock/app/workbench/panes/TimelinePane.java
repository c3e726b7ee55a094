package dev.gridlock.app.workbench.panes;

import static java.util.stream.Collectors.joining;

import dev.gridlock.app.workbench.document.ViewState;
import dev.gridlock.app.workbench.document.Workspace;
import dev.gridlock.app.workbench.ui.Command;
import dev.gridlock.app.workbench.ui.Controls;
import dev.gridlock.app.workbench.ui.Segments;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.views.paint.Picture;
import dev.gridlock.views.paint.Theme;
import dev.gridlock.views.picture.CallTip;
import dev.gridlock.views.picture.Labels;
import dev.gridlock.views.picture.PictureContext;
import dev.gridlock.views.picture.TimeScale;
import dev.gridlock.views.picture.TimelineOptions;
import dev.gridlock.views.picture.TimelinePicture;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import javafx.beans.value.ObservableValue;
import javafx.scene.control.CheckBox;
import javafx.scene.control.Hyperlink;
import javafx.scene.control.Label;
import javafx.scene.control.MenuButton;
import javafx.scene.control.MenuItem;
import javafx.scene.input.MouseEvent;
import org.jspecify.annotations.Nullable;

/// The timeline, with its options above it and the selected call's details below.
final class TimelinePane extends PicturePane {
  private static final int MOST_COMMUNICATORS = 24;

  private final Workspace workspace;
  private final Consumer<Location> onCite;
  private final Segments<TimeScale> scale =
      new Segments<>(List.of(TimeScale.values()), choice -> Words.capitalised(Words.label(choice)));
  private final CheckBox folded = Controls.rigid(new CheckBox("Fold identical ranks"));
  private final CheckBox pinned = Controls.rigid(new CheckBox("Pin the culprit"));
  private final MenuButton communicators = new MenuButton();
  private final Label details = Controls.label("", "muted");
  private final Hyperlink place = Controls.rigid(new Hyperlink());
  private final TimelinePicture.Cache cache = new TimelinePicture.Cache();
  private int communicator = Communicator.NONE;
  private long from;
  private long to;
  private @Nullable TimelinePicture measured;

  TimelinePane(Workspace workspace, ObservableValue<Theme> theme, Consumer<Location> onCite) {
    super(workspace, theme);
    this.workspace = workspace;
    this.onCite = onCite;
    communicators.setId("timeline-communicator");
    communicators.setMnemonicParsing(false);
    communicators.getItems().add(new MenuItem());
    communicators.setOnShowing(_ -> offerCommunicators());
    details.setId("call-details");
    place.setMnemonicParsing(false);
    setTop(Controls.row("pane-bar", communicators, folded, pinned, Controls.spring(), scale));
    setBottom(Controls.styled(Controls.row("pane-bar", details, place), "call-details"));
    scale
        .visibleProperty()
        .bind(workspace.playback().map(playback -> playback.times() != null).orElse(false));
    pinned
        .visibleProperty()
        .bind(workspace.playback().map(playback -> playback.divergence() != null).orElse(false));
    scale.value().subscribe((_, _) -> showOnly(communicator));
    folded.selectedProperty().subscribe((_, _) -> view().refresh());
    pinned.selectedProperty().subscribe((_, _) -> view().refresh());
    workspace.playback().subscribe(_ -> choose(Communicator.NONE));
    workspace
        .active()
        .subscribe(
            (_, _) -> {
              scale.value().set(TimeScale.STEPS);
              folded.setSelected(false);
              pinned.setSelected(false);
            });
    view().addEventFilter(MouseEvent.ANY, this::measure);
    Controls.follow(this, this::describe, workspace.viewState().map(ViewState::selection));
  }

  void showDivergence() {
    pinned.setSelected(true);
    view().closeUp();
  }

  @Override
  Picture picture(PictureContext context) {
    return TimelinePicture.of(
        context,
        new TimelineOptions(
            scale.value().get(), folded.isSelected(), communicator, pinned.isSelected(), from, to),
        cache);
  }

  /// Those of the selected rank, since a large job has thousands.
  private void offerCommunicators() {
    ViewState here = workspace.viewState().getValue();
    List<Communicator> all = here == null ? List.of() : here.playback().trace().communicators();
    communicators
        .getItems()
        .setAll(
            IntStream.concat(
                    IntStream.of(Communicator.NONE),
                    IntStream.range(0, all.size())
                        .filter(
                            number ->
                                !here.playback().isMemory(number)
                                    && all.get(number)
                                        .members()
                                        .contains(Math.max(0, here.selection().rank())))
                        .limit(MOST_COMMUNICATORS))
                .mapToObj(number -> Command.of(name(number), "", () -> showOnly(number)).menuItem())
                .toList());
  }

  private String name(int number) {
    if (number == Communicator.NONE) {
      return "All communicators";
    }
    Communicator chosen = workspace.playback().getValue().trace().communicators().get(number);
    return chosen.name() + " (" + Labels.named(chosen.members(), 16) + ")";
  }

  private void choose(int number) {
    communicator = number;
    communicators.setText(name(number));
    from = 0;
    to = 0;
  }

  private void showOnly(int number) {
    choose(number);
    view().fit();
    view().refresh();
  }

  /// A drag with Shift measures, and a click with Shift clears the range.
  private void measure(MouseEvent event) {
    if (event.getEventType() == MouseEvent.MOUSE_PRESSED) {
      measured =
          event.isShiftDown() && view().picture() instanceof TimelinePicture timeline
              ? timeline
              : null;
    }
    if (measured != null && event.isPrimaryButtonDown()) {
      to = measured.timeAt(view().viewport(), event.getX());
      from = event.getEventType() == MouseEvent.MOUSE_PRESSED ? to : from;
      view().refresh();
      event.consume();
    }
  }

  private void describe() {
    ViewState here = workspace.viewState().getValue();
    int call = here == null ? Calls.NONE : here.selection().call();
    CallSite site =
        here == null || call == Calls.NONE ? null : here.playback().trace().calls().site(call);
    details.setText(
        here == null || call == Calls.NONE
            ? "Click a call for its details. Drag with Shift to measure."
            : CallTip.of(here.playback(), call)
                .lines()
                .filter(line -> !line.startsWith("at "))
                .collect(joining("  ·  ")));
    Controls.show(place, site != null);
    if (site != null) {
      place.setText(Labels.where(site));
      place.setOnAction(_ -> onCite.accept(site.location()));
    }
  }
}
