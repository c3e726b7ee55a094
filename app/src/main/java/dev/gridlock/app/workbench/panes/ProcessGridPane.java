package dev.gridlock.app.workbench.panes;

import dev.gridlock.app.workbench.document.Workspace;
import dev.gridlock.app.workbench.ui.Controls;
import dev.gridlock.simulator.layout.Mesh;
import dev.gridlock.views.paint.Picture;
import dev.gridlock.views.paint.Theme;
import dev.gridlock.views.picture.Axes;
import dev.gridlock.views.picture.GridPicture;
import dev.gridlock.views.picture.PictureContext;
import dev.gridlock.views.replay.Playback;
import java.util.List;
import javafx.beans.value.ObservableValue;
import javafx.scene.control.ComboBox;
import javafx.scene.layout.HBox;
import org.jspecify.annotations.Nullable;

/// The process grid. A mesh of more than two axes gets a choice of which two to show.
final class ProcessGridPane extends PicturePane {
  private final ComboBox<String> down = new ComboBox<>();
  private final ComboBox<String> across = new ComboBox<>();
  private final HBox bar =
      Controls.row(
          "pane-bar",
          Controls.label("Down", "muted"),
          down,
          Controls.label("Across", "muted"),
          across);
  private List<String> names = List.of();

  ProcessGridPane(Workspace workspace, ObservableValue<Theme> theme) {
    super(workspace, theme);
    down.setId("axis-down");
    across.setId("axis-across");
    swapOnClash(down, across);
    swapOnClash(across, down);
    workspace
        .active()
        .subscribe(
            (_, _) -> {
              offer(null);
              offer(workspace.playback().getValue());
            });
    Controls.follow(this, () -> offer(workspace.playback().getValue()), workspace.playback());
  }

  @Override
  Picture picture(PictureContext context) {
    return GridPicture.of(
        context,
        names.size() > 2
            ? new Axes(names.indexOf(down.getValue()), names.indexOf(across.getValue()))
            : null);
  }

  private void offer(@Nullable Playback playback) {
    Mesh mesh = playback == null ? null : playback.trace().roster().mesh();
    List<String> axes = mesh == null ? List.of() : mesh.grid().names();
    if (axes.equals(names)) {
      return;
    }
    names = axes;
    setTop(axes.size() > 2 ? bar : null);
    if (mesh != null && axes.size() > 2) {
      Axes usual = Axes.of(mesh.grid());
      down.getItems().setAll(axes);
      across.getItems().setAll(axes);
      down.setValue(axes.get(usual.down()));
      across.setValue(axes.get(usual.across()));
    }
  }

  private void swapOnClash(ComboBox<String> one, ComboBox<String> other) {
    one.valueProperty()
        .subscribe(
            (before, now) -> {
              if (now != null && now.equals(other.getValue())) {
                other.setValue(before);
              }
              view().refresh();
            });
  }
}
