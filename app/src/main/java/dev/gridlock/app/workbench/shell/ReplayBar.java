package dev.gridlock.app.workbench.shell;

import atlantafx.base.theme.Styles;
import dev.gridlock.app.workbench.document.Player;
import dev.gridlock.app.workbench.document.ViewState;
import dev.gridlock.app.workbench.document.Workspace;
import dev.gridlock.app.workbench.ui.Controls;
import dev.gridlock.simulator.Words;
import dev.gridlock.views.replay.Divergence;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.Slider;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/// The buttons and the slider that move through time.
public final class ReplayBar extends HBox {
  private final Slider slider = new Slider();
  private final Label position = Controls.rigid(Controls.label("", "muted", "position"));
  private boolean following;

  public ReplayBar(Workspace workspace, Player player, ReplayCommands commands) {
    getStyleClass().add("replay-bar");
    Button play = commands.playOrPause().button(Feather.PLAY);
    play.graphicProperty()
        .bind(player.playing().map(on -> new FontIcon(on ? Feather.PAUSE : Feather.PLAY)));
    slider.setId("scrubber");
    slider.setAccessibleText("Point in time");
    slider.setBlockIncrement(1);
    slider.getStyleClass().add(Styles.SMALL);
    slider.setSkin(new atlantafx.base.controls.ProgressSliderSkin(slider));
    HBox.setHgrow(slider, Priority.ALWAYS);
    slider
        .valueProperty()
        .addListener(
            (_, _, value) -> {
              if (!following) {
                player.seek((int) Math.round(value.doubleValue()));
              }
            });
    position.setId("position");
    getChildren()
        .addAll(
            commands.toStart().button(Feather.SKIP_BACK),
            commands.back().button(Feather.CHEVRON_LEFT),
            play,
            commands.forward().button(Feather.CHEVRON_RIGHT),
            commands.toEnd().button(Feather.SKIP_FORWARD),
            slider,
            position);
    workspace.viewState().subscribe(this::show);
  }

  private void show(@Nullable ViewState here) {
    int last = here == null ? 0 : here.playback().lastStep();
    int step = here == null ? 0 : here.moment().step();
    following = true;
    slider.setDisable(last == 0);
    slider.setMax(Math.max(1, last));
    if (Math.round(slider.getValue()) != step || !slider.isValueChanging()) {
      slider.setValue(step);
    }
    following = false;
    Divergence divergence = here == null ? null : here.playback().divergence();
    String remark =
        step == last
            ? ": the end"
            : divergence != null && divergence.step() == step ? ": first divergence" : "";
    position.setText(
        last == 0
            ? "No calls to replay"
            : "Step " + Words.number(step) + " of " + Words.number(last) + remark);
  }
}
