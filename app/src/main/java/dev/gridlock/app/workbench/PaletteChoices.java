package dev.gridlock.app.workbench;

import dev.gridlock.app.workbench.document.ViewState;
import dev.gridlock.app.workbench.document.Workspace;
import dev.gridlock.app.workbench.panes.Baselines;
import dev.gridlock.app.workbench.shell.CommandPalette;
import dev.gridlock.app.workbench.shell.Dock;
import dev.gridlock.app.workbench.shell.Sample;
import dev.gridlock.app.workbench.ui.Command;
import dev.gridlock.app.workbench.ui.View;
import dev.gridlock.views.replay.Seek;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import javafx.geometry.Orientation;

/// What the command palette offers beyond the menus.
final class PaletteChoices {
  private final Workbench workbench;
  private final Workspace workspace;
  private final Dock dock;

  PaletteChoices(Workbench workbench) {
    this.workbench = workbench;
    workspace = workbench.workspace();
    dock = workbench.dock();
  }

  /// `commands` are those of the menus.
  void open(List<Command> commands) {
    Stream<Command> samples =
        Sample.all().stream()
            .map(
                sample ->
                    Command.of(
                        "Open the sample " + sample.name(),
                        "",
                        () -> workspace.open(sample.path())));
    Stream<Command> comparisons =
        Baselines.choices(workspace).stream()
            .map(
                choice ->
                    dock.command(
                        "Compare with: " + choice.title(),
                        "",
                        () -> {
                          choice.action().run();
                          dock.reveal(View.COMPARE, true);
                        }));
    List<Command> all =
        Stream.of(commands.stream(), dividers(), comparisons, recent("Open "), samples)
            .flatMap(Function.identity())
            .toList();
    CommandPalette.open(workbench.overlay(), all, this::suggestions);
  }

  private Stream<Command> dividers() {
    return Stream.of(
        dock.command(
            "Move the divider left", "", () -> dock.moveDivider(Orientation.HORIZONTAL, -1)),
        dock.command(
            "Move the divider right", "", () -> dock.moveDivider(Orientation.HORIZONTAL, 1)),
        dock.command("Move the divider up", "", () -> dock.moveDivider(Orientation.VERTICAL, -1)),
        dock.command("Move the divider down", "", () -> dock.moveDivider(Orientation.VERTICAL, 1)));
  }

  Stream<Command> recent(String verb) {
    return workbench.settings().recent().stream()
        .map(path -> Command.of(verb + path, "", () -> workspace.open(path)));
  }

  /// A number is taken for a rank or a step, and a path for something to open.
  private List<Command> suggestions(String typed) {
    List<Command> suggestions = new ArrayList<>();
    ViewState here = workspace.viewState().getValue();
    if (here != null && typed.matches("\\d{1,9}")) {
      int number = Integer.parseInt(typed);
      if (number < here.playback().ranks()) {
        suggestions.add(
            Command.of(
                "Select rank " + number, "", () -> workspace.pick(here.moment().select(number))));
      }
      if (number <= here.playback().lastStep()) {
        suggestions.add(
            Command.of("Go to step " + number, "", () -> workspace.pick(new Seek(number))));
      }
    }
    File file =
        new File(
            typed.startsWith("~/") ? System.getProperty("user.home") + typed.substring(1) : typed);
    if (file.exists() && (typed.contains("/") || typed.contains("."))) {
      suggestions.add(Command.of("Open " + typed, "", () -> workspace.open(file.toPath())));
    }
    return suggestions;
  }
}
