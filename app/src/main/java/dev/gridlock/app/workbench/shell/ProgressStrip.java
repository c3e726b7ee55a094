package dev.gridlock.app.workbench.shell;

import atlantafx.base.theme.Styles;
import dev.gridlock.app.workbench.document.BackgroundTask;
import dev.gridlock.app.workbench.document.Document;
import dev.gridlock.app.workbench.document.Workspace;
import dev.gridlock.app.workbench.ui.Controls;
import javafx.animation.PauseTransition;
import javafx.beans.value.ObservableValue;
import javafx.scene.control.Label;
import javafx.scene.control.ProgressBar;
import javafx.scene.layout.HBox;
import javafx.util.Duration;
import org.jspecify.annotations.Nullable;

/// Shows work that takes long enough to notice, with a button to cancel it.
public final class ProgressStrip extends HBox {
  private final PauseTransition patience = new PauseTransition(Duration.millis(200));
  private final Label text = Controls.label("", "muted");
  private final ProgressBar bar = Controls.styled(new ProgressBar(0), Styles.SMALL);

  public ProgressStrip(Workspace workspace) {
    this(workspace.status(), () -> workspace.withActive(Document::cancel));
  }

  public ProgressStrip(ObservableValue<BackgroundTask.Status> work, Runnable cancel) {
    getStyleClass().add("progress-strip");
    getChildren().addAll(text, bar, Controls.button("Cancel", cancel));
    patience.setOnFinished(
        _ -> {
          Controls.show(this, true);
          show(work.getValue());
        });
    work.subscribe(this::show);
  }

  private void show(BackgroundTask.@Nullable Status status) {
    if (status == null) {
      patience.stop();
      // An indeterminate bar would go on animating unseen.
      bar.setProgress(0);
      Controls.show(this, false);
    } else if (isVisible()) {
      text.setText(status.text());
      bar.setProgress(status.fraction());
    } else {
      patience.play();
    }
  }
}
