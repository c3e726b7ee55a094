package dev.gridlock.app.workbench.whatif;

import dev.gridlock.app.workbench.document.BackgroundTask;
import dev.gridlock.app.workbench.document.Problem;
import dev.gridlock.app.workbench.shell.ProgressStrip;
import dev.gridlock.app.workbench.ui.Controls;
import dev.gridlock.simulator.Words;
import dev.gridlock.views.fx.PictureView;
import dev.gridlock.views.paint.Picture;
import dev.gridlock.views.paint.Target;
import dev.gridlock.views.whatif.PictureStyle;
import dev.gridlock.views.whatif.SweepGrid;
import java.util.function.Consumer;
import javafx.beans.value.ObservableValue;
import javafx.geometry.Insets;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;
import javafx.scene.layout.BorderPane;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;

/// A picture of something that takes a while to work out. The work runs only while the pane is on
/// show, and Escape cancels it.
abstract class StudyPane extends BorderPane implements BackgroundTask.Owner {
  final WhatIf whatIf;
  final PictureView view;

  private final BackgroundTask task = new BackgroundTask();
  private final Label complaint = Controls.paragraph("", "danger");
  private final Node paused =
      Controls.row(
          "progress-strip",
          Controls.label("Cancelled.", "muted"),
          Controls.button("Go on", this::restart));
  private @Nullable Object question;
  private @Nullable String failure;

  StudyPane(WhatIf whatIf) {
    this.whatIf = whatIf;
    view =
        new PictureView(
            (width, height) -> {
              PictureStyle style = new PictureStyle(whatIf.theme.getValue(), width, height);
              return failure == null ? picture(style) : style.hint("This cannot be shown", failure);
            },
            whatIf.theme,
            this::pick);
    setCenter(view);
    setMinSize(0, 0);
    complaint.setPadding(new Insets(2, 12, 4, 12));
    complain("");
    Controls.show(paused, false);
    setBottom(new VBox(complaint, paused, new ProgressStrip(task.status(), this::cancel)));
    task.status().subscribe(view::refresh);
    sceneProperty()
        .subscribe(
            (_, scene) -> {
              if (scene == null && task.isBusy()) {
                task.cancel();
                question = null;
              }
            });
    addEventHandler(
        KeyEvent.KEY_PRESSED,
        event -> {
          if (event.getCode() == KeyCode.ESCAPE && task.isBusy()) {
            cancel();
            event.consume();
          }
        });
  }

  @Override
  public final void requestFocus() {
    view.requestFocus();
  }

  abstract Picture picture(PictureStyle style);

  abstract void pick(Target target);

  /// Looks at the inputs again, and calls [#ask] if there is something to work out.
  abstract void update();

  @Override
  public final boolean isBusy() {
    return task.isBusy();
  }

  /// Updates the pane when one of the inputs changes.
  final void follow(ObservableValue<?>... inputs) {
    Controls.follow(
        this,
        () -> {
          update();
          view.refresh();
        },
        inputs);
  }

  final void bar(Node... controls) {
    setTop(Controls.row("pane-bar", controls));
  }

  final void onKey(KeyCode key, Runnable action) {
    view.addEventHandler(
        KeyEvent.KEY_PRESSED,
        event -> {
          if (event.getCode() == key && !event.isShortcutDown()) {
            action.run();
            event.consume();
          }
        });
  }

  /// Starts the work, unless an equal question has been asked last. Returns whether it did.
  final <T> boolean ask(Object next, String text, BackgroundTask.Work<T> work, Consumer<T> onDone) {
    if (next.equals(question)) {
      return false;
    }
    forget();
    question = next;
    task.start(
        text,
        work,
        onDone,
        thrown -> {
          failure = message(thrown);
          view.refresh();
        });
    return true;
  }

  /// Drops the question, with any work on it.
  final void forget() {
    task.cancel();
    question = null;
    failure = null;
    Controls.show(paused, false);
  }

  /// What to show until the first answer.
  final Picture waiting(PictureStyle style, String title) {
    return task.isBusy() ? style.hint(title, "Escape cancels.") : style.hint("Cancelled", "");
  }

  /// Shows a line under the picture, or none if it is empty.
  final void complain(String message) {
    complaint.setText(message);
    Controls.show(complaint, !message.isEmpty());
  }

  static String message(Throwable thrown) {
    return Problem.of(thrown).message().replace("`", "");
  }

  static void fill(SweepGrid sweepGrid, Consumer<BackgroundTask.Status> progress) {
    sweepGrid.run(
        done ->
            progress.accept(
                new BackgroundTask.Status(
                    Words.number(done) + " of " + Words.count(sweepGrid.size(), "layout"),
                    (double) done / sweepGrid.size())));
  }

  private void cancel() {
    task.cancel();
    Controls.show(paused, true);
    view.requestFocus();
  }

  private void restart() {
    forget();
    update();
    view.requestFocus();
  }
}
