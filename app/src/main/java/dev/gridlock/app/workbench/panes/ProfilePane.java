package dev.gridlock.app.workbench.panes;

import dev.gridlock.app.report.ProfileAnswer;
import dev.gridlock.app.workbench.document.Workspace;
import dev.gridlock.app.workbench.ui.Controls;
import dev.gridlock.views.fx.PictureView;
import dev.gridlock.views.paint.Picture;
import dev.gridlock.views.paint.Theme;
import dev.gridlock.views.profile.BreakdownPicture;
import dev.gridlock.views.profile.CriticalPathPicture;
import dev.gridlock.views.profile.WaitingPicture;
import dev.gridlock.views.whatif.PictureStyle;
import java.util.function.BiFunction;
import javafx.beans.value.ObservableValue;
import javafx.geometry.Orientation;
import javafx.scene.Node;
import javafx.scene.control.SplitPane;

/// The pictures of a profile: who causes waiting, each rank's time, and one step's critical path.
final class ProfilePane extends SplitPane {
  private final Workspace workspace;
  private final ObservableValue<Theme> theme;

  ProfilePane(Workspace workspace, ObservableValue<Theme> theme, Node problems) {
    this.workspace = workspace;
    this.theme = theme;
    SplitPane upper =
        new SplitPane(
            view(
                "waiting",
                (answer, style) ->
                    new WaitingPicture(answer.report(), answer.trace().roster(), style)),
            view("breakdown", (answer, style) -> new BreakdownPicture(answer.report(), style)));
    upper.setDividerPositions(0.4);
    getItems()
        .addAll(
            upper,
            view(
                "critical-path",
                (answer, style) -> new CriticalPathPicture(answer.report(), style)),
            problems);
    setOrientation(Orientation.VERTICAL);
    setDividerPositions(0.37, 0.74);
    setId("profile");
    Controls.styled(upper, "container-branch");
    Controls.styled(this, "container-branch");
  }

  private Node view(String id, BiFunction<ProfileAnswer, PictureStyle, Picture> picture) {
    PictureView view =
        new PictureView(
            (width, height) -> {
              ProfileAnswer answer = workspace.profile().getValue();
              PictureStyle style = new PictureStyle(theme.getValue(), width, height);
              return answer == null || answer.report().ranks().isEmpty()
                  ? style.hint("Nothing to show", "No rank has recorded any times.")
                  : picture.apply(answer, style);
            },
            theme,
            _ -> {});
    view.setId(id);
    workspace
        .profile()
        .addListener(
            (_, _, _) -> {
              view.fit();
              view.refresh();
            });
    return view;
  }
}
