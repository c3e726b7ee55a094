package dev.gridlock.app.workbench.shell;

import dev.gridlock.app.workbench.document.Player;
import dev.gridlock.app.workbench.document.Workspace;
import dev.gridlock.app.workbench.ui.Command;
import dev.gridlock.views.replay.Playback;
import javafx.beans.value.ObservableValue;

/// The commands that move through time.
public record ReplayCommands(
    Command playOrPause,
    Command back,
    Command forward,
    Command toStart,
    Command toEnd,
    Command toDivergence,
    Command nextBreakpoint,
    Command previousBreakpoint) {
  public static ReplayCommands of(Workspace workspace, Player player, Runnable atDivergence) {
    ObservableValue<?> playback = workspace.playback();
    return new ReplayCommands(
        Command.of("Play or pause", "F5", player::playOrPause).needing(playback),
        Command.of("Step back", "F7", () -> player.step(-1)).needing(playback),
        Command.of("Step forward", "F8", () -> player.step(1)).needing(playback),
        Command.of("Go to the start", "Shortcut+F7", () -> player.seek(0)).needing(playback),
        Command.of("Go to the end", "Shortcut+F8", () -> player.seek(Integer.MAX_VALUE))
            .needing(playback),
        Command.of(
                "Go to the first divergence",
                "Shortcut+D",
                () -> {
                  player.toDivergence();
                  atDivergence.run();
                })
            .needing(workspace.playback().map(Playback::divergence)),
        Command.of("Go to the next breakpoint", "Shift+F8", () -> player.toBreakpoint(true))
            .needing(workspace.script()),
        Command.of("Go to the previous breakpoint", "Shift+F7", () -> player.toBreakpoint(false))
            .needing(workspace.script()));
  }
}
