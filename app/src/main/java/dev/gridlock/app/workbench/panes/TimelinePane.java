package dev.gridlock.app.workbench.panes;

import dev.gridlock.app.workbench.document.Workspace;
import dev.gridlock.app.workbench.ui.Segments;
import dev.gridlock.simulator.Words;
import dev.gridlock.views.paint.Picture;
import dev.gridlock.views.paint.Theme;
import dev.gridlock.views.picture.PictureContext;
import dev.gridlock.views.picture.TimeScale;
import dev.gridlock.views.picture.TimelinePicture;
import java.util.List;
import javafx.beans.value.ObservableValue;
import javafx.geometry.Insets;
import javafx.geometry.Pos;
import javafx.scene.layout.StackPane;

/// The timeline, with a choice between steps and the trace's own clock if it has one.
final class TimelinePane extends PicturePane {
  private final Segments<TimeScale> scale =
      new Segments<>(List.of(TimeScale.values()), choice -> Words.capitalised(Words.label(choice)));

  private final TimelinePicture.Cache cache = new TimelinePicture.Cache();

  TimelinePane(Workspace workspace, ObservableValue<Theme> theme) {
    super(workspace, theme);
    StackPane.setAlignment(scale, Pos.BOTTOM_RIGHT);
    StackPane.setMargin(scale, new Insets(0, 8, 2, 0));
    scale.setMaxWidth(USE_PREF_SIZE);
    setCenter(null);
    setCenter(new StackPane(view(), scale));
    scale
        .visibleProperty()
        .bind(workspace.playback().map(playback -> playback.times() != null).orElse(false));
    scale
        .value()
        .subscribe(
            () -> {
              view().fit();
              view().refresh();
            });
  }

  @Override
  Picture picture(PictureContext context) {
    return TimelinePicture.of(context, scale.value().get(), cache);
  }
}
