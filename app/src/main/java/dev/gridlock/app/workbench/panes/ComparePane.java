package dev.gridlock.app.workbench.panes;

import static java.util.Objects.requireNonNull;

import dev.gridlock.app.workbench.document.BackgroundTask;
import dev.gridlock.app.workbench.document.Document;
import dev.gridlock.app.workbench.document.Workspace;
import dev.gridlock.app.workbench.ui.Command;
import dev.gridlock.app.workbench.ui.Controls;
import dev.gridlock.views.paint.Picture;
import dev.gridlock.views.paint.Theme;
import dev.gridlock.views.picture.ComparisonPicture;
import dev.gridlock.views.picture.PictureContext;
import dev.gridlock.views.replay.Difference;
import dev.gridlock.views.replay.Playback;
import dev.gridlock.views.replay.Seek;
import java.util.Optional;
import javafx.beans.value.ObservableValue;
import javafx.scene.control.Button;
import javafx.scene.control.MenuButton;
import javafx.scene.control.MenuItem;
import org.jspecify.annotations.Nullable;
import org.tinylog.Logger;

/// The active trace against a baseline: at first the scenario as it was opened.
final class ComparePane extends PicturePane implements BackgroundTask.Owner {
  private final Workspace workspace;
  private final BackgroundTask task = new BackgroundTask();
  private ComparisonPicture.@Nullable Side before;
  private @Nullable Playback after;
  private @Nullable Difference difference;

  ComparePane(Workspace workspace, ObservableValue<Theme> theme) {
    super(workspace, theme);
    this.workspace = workspace;
    MenuButton choices = new MenuButton("Compare with");
    choices.setId("compare-with");
    choices.getItems().add(new MenuItem());
    choices.setOnShowing(
        _ ->
            choices
                .getItems()
                .setAll(Baselines.choices(workspace).stream().map(Command::menuItem).toList()));
    Button jump = Controls.button("Go to the difference", this::jump);
    setTop(Controls.row("pane-bar", choices, jump));
    task.status().subscribe(_ -> jump.setDisable(difference == null));
    Controls.follow(
        this, this::compare, workspace.playback(), workspace.active().flatMap(Document::baseline));
  }

  @Override
  Picture picture(PictureContext context) {
    if (before == null || after == null || task.isBusy()) {
      return context.hint("Comparing…", "");
    }
    if (before.playback().equals(after)) {
      return context.hint(
          "Nothing to compare yet",
          workspace.script().getValue() == null
              ? "Open another run of this job and choose it above, to see where the ranks first act differently."
              : "Change the scenario or its layout to see where the ranks first act differently, or open another trace and choose it above.");
    }
    return ComparisonPicture.of(
        context,
        before,
        new ComparisonPicture.Side(
            requireNonNull(workspace.active().get()).title().getValue() + " now", after),
        difference);
  }

  private void compare() {
    Document document = workspace.active().get();
    ComparisonPicture.Side baseline = document == null ? null : document.baseline().get();
    Playback now = workspace.playback().getValue();
    before = baseline;
    after = now;
    difference = null;
    if (baseline != null && now != null) {
      task.start(
          "Comparing",
          _ -> Optional.ofNullable(Difference.between(baseline.playback(), now)),
          found -> {
            difference = found.orElse(null);
            view().refresh();
          },
          failure -> Logger.error(failure));
    }
    view().refresh();
  }

  @Override
  public boolean isBusy() {
    return task.isBusy();
  }

  private void jump() {
    if (difference != null && after != null) {
      workspace.pick(new Seek(difference.step()));
      workspace.pick(after.at(difference.step()).select(difference.rank()));
    }
  }
}
