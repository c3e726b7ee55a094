package dev.gridlock.app.workbench;

import dev.gridlock.app.workbench.document.Document;
import dev.gridlock.app.workbench.document.Overrides;
import dev.gridlock.app.workbench.document.Workspace;
import dev.gridlock.app.workbench.panes.Panes;
import dev.gridlock.app.workbench.shell.Dock;
import dev.gridlock.app.workbench.shell.ExportCommands;
import dev.gridlock.app.workbench.shell.FileCommands;
import dev.gridlock.app.workbench.shell.KeyHelp;
import dev.gridlock.app.workbench.shell.ManualSheet;
import dev.gridlock.app.workbench.shell.ReplayCommands;
import dev.gridlock.app.workbench.ui.Command;
import dev.gridlock.app.workbench.ui.Controls;
import dev.gridlock.app.workbench.ui.View;
import dev.gridlock.simulator.AtomicFile;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Finding;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import javafx.beans.value.ObservableValue;
import javafx.scene.control.Menu;
import javafx.scene.control.MenuBar;
import javafx.scene.control.MenuItem;
import javafx.scene.control.SeparatorMenuItem;
import org.jspecify.annotations.Nullable;

/// Every command of the workbench, by menu. The palette offers the same ones.
final class Menus {
  /// The commands of one menu, in sections.
  private record Group(String title, List<List<Command>> sections) {}

  private final Workbench workbench;
  private final Workspace workspace;
  private final Dock dock;
  private final Command run;
  private final Command resetLayout;
  private final PaletteChoices choices;
  private final Command palette;
  private final Command theme;
  private final List<Group> groups;

  Menus(Workbench workbench, FileCommands files, ReplayCommands replay) {
    this.workbench = workbench;
    workspace = workbench.workspace();
    dock = workbench.dock();
    choices = new PaletteChoices(workbench);
    palette = Command.of("Find a command…", "Shortcut+K", () -> choices.open(commands()));
    run =
        scripted(
            "Run for real, on the best backend",
            "Shortcut+R",
            () -> workspace.withActive(Document::run));
    resetLayout =
        scripted(
            "Use the scenario's own layout and parameters",
            "",
            () ->
                Optional.ofNullable(workspace.script().getValue())
                    .ifPresent(script -> script.override(_ -> Overrides.NONE)));
    theme =
        Command.of(
            "Switch between the light and dark theme", "Shortcut+Shift+T", workbench::switchTheme);
    groups = List.of(file(files), edit(), scenario(), replay(replay), view(), help());
  }

  Command run() {
    return run;
  }

  Command resetLayout() {
    return resetLayout;
  }

  Command palette() {
    return palette;
  }

  Command theme() {
    return theme;
  }

  MenuBar bar() {
    MenuBar bar = Controls.rigid(new MenuBar());
    for (Group group : groups) {
      Menu menu = new Menu("_" + group.title());
      for (List<Command> section : group.sections()) {
        if (!menu.getItems().isEmpty()) {
          menu.getItems().add(new SeparatorMenuItem());
        }
        for (Command command : section) {
          MenuItem item = command.menuItem();
          // With every pane listed, the menu would be higher than a laptop's screen.
          if (command.title().startsWith("Show ")) {
            item.visibleProperty().bind(command.enabled());
          }
          menu.getItems().add(item);
        }
      }
      bar.getMenus().add(menu);
    }
    Menu file = bar.getMenus().getFirst();
    Menu recent = new Menu("Open recent");
    file.getItems().add(3, recent);
    file.setOnShowing(
        _ -> {
          recent.getItems().setAll(choices.recent("").map(Command::menuItem).toList());
          recent.setDisable(recent.getItems().isEmpty());
        });
    return bar;
  }

  /// Those with a menu item.
  List<Command> commands() {
    return groups.stream()
        .flatMap(group -> group.sections().stream())
        .flatMap(List::stream)
        .toList();
  }

  private Group file(FileCommands files) {
    ExportCommands exports = new ExportCommands(workspace, files, workbench.userSource());
    return new Group(
        "File",
        List.of(
            List.of(files.create(), files.open(), files.openFolder(), files.reload()),
            List.of(files.save(), files.saveAs(), files.saveTrace()),
            List.of(
                Command.of(
                        "Open the source in your editor",
                        "F4",
                        () -> {
                          dock.reveal(View.SOURCE, false);
                          workbench.panes().source().edit();
                        })
                    .needing(workspace.evidence()),
                Command.of(
                    "Choose the editor…",
                    "",
                    () -> workbench.panes().source().chooseEditor(() -> {}))),
            List.of(
                exports.page(false),
                exports.page(true),
                exports.perfetto(),
                dock.command(
                    "Export this pane as PNG…", "Shortcut+E", () -> export(files, dock.current())),
                Command.of(
                    "Export the window as PNG…", "Shortcut+Shift+E", () -> export(files, null))),
            List.of(files.close(), Command.of("Quit", "Shortcut+Q", workbench::quit))));
  }

  private Group edit() {
    Panes panes = workbench.panes();
    return new Group(
        "Edit",
        List.of(
            List.of(
                scripted("Undo", "Shortcut+Z", () -> panes.editor().undo()),
                scripted("Redo", "Shortcut+Shift+Z", () -> panes.editor().redo())),
            List.of(Command.of("Copy", "Shortcut+C", workbench::copy)),
            List.of(
                dock.command("Find…", "Shortcut+F", workbench::find),
                Command.of(
                        "Search all files…",
                        "Shortcut+Shift+F",
                        () -> dock.reveal(View.SEARCH, true))
                    .needing(workspace.evidence()))));
  }

  private Group scenario() {
    return new Group(
        "Scenario",
        List.of(
            List.of(
                scripted("Change the layout", "Shortcut+L", workbench::focusLayout), resetLayout),
            List.of(
                run,
                Command.of(
                        "Cancel the work under way",
                        "Shortcut+Period",
                        () -> workspace.withActive(Document::cancel))
                    .needing(workspace.status()))));
  }

  private Group replay(ReplayCommands replay) {
    return new Group(
        "Replay",
        List.of(
            List.of(replay.playOrPause(), replay.back(), replay.forward()),
            List.of(replay.toStart(), replay.toEnd(), replay.toDivergence()),
            List.of(
                scripted(
                    "Set or clear a breakpoint",
                    "F9",
                    () -> workbench.panes().editor().toggleBreakpoint()),
                replay.nextBreakpoint(),
                replay.previousBreakpoint())));
  }

  private Group view() {
    List<Command> views = new ArrayList<>();
    for (View view : View.values()) {
      ObservableValue<Boolean> offered =
          dock.sceneProperty().flatMap(_ -> workbench.documentPanes().offers(view)).orElse(false);
      views.add(
          new Command("Show " + view.title(), view.keys(), offered, () -> dock.reveal(view, true)));
    }
    return new Group(
        "View",
        List.of(
            views,
            List.of(
                dock.command("Next pane", "F6", () -> dock.cycle(1)),
                dock.command(
                    "Maximise this pane, or restore it", "Shortcut+M", dock::toggleMaximised),
                dock.command("Move this pane to the next group", "Shortcut+Shift+M", dock::moveOn),
                dock.command("Reset the panes", "", workbench::resetPanes)),
            List.of(
                Command.of("Next document", "Shortcut+Page Down", () -> workspace.cycle(1)),
                Command.of("Previous document", "Shortcut+Page Up", () -> workspace.cycle(-1)),
                theme),
            List.of(
                Command.of(
                    "Larger font",
                    "Shortcut+Equals",
                    () -> workspace.setFontSize(workspace.fontSize().getValue() + 1)),
                Command.of(
                    "Smaller font",
                    "Shortcut+Minus",
                    () -> workspace.setFontSize(workspace.fontSize().getValue() - 1)))));
  }

  private Group help() {
    ObservableValue<Cause> cause =
        workspace
            .active()
            .flatMap(Document::report)
            .map(report -> report.findings().stream().map(Finding::cause).findFirst().orElse(null));
    return new Group(
        "Help",
        List.of(
            List.of(
                palette,
                Command.of("The manual", "", () -> ManualSheet.open(workbench.overlay())),
                Command.of(
                        "Explain this cause",
                        "Shift+F1",
                        () -> ManualSheet.explain(workbench.overlay(), cause.getValue()))
                    .needing(cause),
                Command.of("Welcome page", "", () -> workspace.active().set(null)),
                Command.of(
                    "Keys and mouse", "F1", () -> KeyHelp.open(workbench.overlay(), commands())))));
  }

  private void export(FileCommands files, @Nullable View view) {
    byte[] png = workbench.png(view);
    String name = (view == null ? "gridlock" : Words.label(view)) + ".png";
    files.write("Export as PNG", name, path -> AtomicFile.write(path, out -> out.write(png)));
  }

  private Command scripted(String title, String keys, Runnable action) {
    return Command.of(title, keys, action).needing(workspace.script());
  }
}
