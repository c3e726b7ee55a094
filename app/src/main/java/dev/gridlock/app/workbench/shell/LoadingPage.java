package dev.gridlock.app.workbench.shell;

import dev.gridlock.app.workbench.document.Problem;
import dev.gridlock.app.workbench.document.Workspace;
import dev.gridlock.app.workbench.ui.Command;
import dev.gridlock.app.workbench.ui.Controls;
import java.util.stream.Stream;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/// Stands in for a document that is still being read, or could not be.
public final class LoadingPage extends VBox {
  public LoadingPage(Workspace workspace, Command reload, Command close) {
    Label title = Controls.label("", "page-title");
    Label message = Controls.paragraph("", "muted", "page-message");
    message.setId("load-message");
    FontIcon icon = Controls.styled(new FontIcon(Feather.ALERT_TRIANGLE), "page-icon");
    HBox choices =
        Controls.styled(
            new HBox(
                reload.button(Feather.ROTATE_CW, "Try again"), close.button(Feather.X, "Close")),
            "page-choices");
    getStyleClass().add("loading");
    getChildren().addAll(icon, title, message, choices, new ProgressStrip(workspace));
    Runnable update =
        () -> {
          Problem problem = workspace.problem().getValue();
          workspace.withActive(
              document ->
                  title.setText(
                      (problem == null ? "Reading " : "Could not open ")
                          + document.title().getValue()));
          message.setText(problem == null ? "" : problem.message());
          Stream.of(icon, message, choices).forEach(node -> Controls.show(node, problem != null));
        };
    Controls.follow(this, update, workspace.active(), workspace.problem());
  }
}
