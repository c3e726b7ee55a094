package dev.gridlock.app.workbench.shell;

import dev.gridlock.app.workbench.ui.Command;
import dev.gridlock.app.workbench.ui.Controls;
import dev.gridlock.app.workbench.ui.Overlay;
import dev.gridlock.app.workbench.ui.Rows;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import javafx.scene.control.Label;
import javafx.scene.control.TextField;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;

/// Finds a command by a few letters of its title.
public final class CommandPalette extends VBox {
  private final TextField query = new TextField();
  private final Rows<Command> matches;

  /// `suggestions` adds commands that depend on what was typed, such as a path to open.
  private CommandPalette(
      Overlay overlay, List<Command> commands, Function<String, List<Command>> suggestions) {
    Consumer<Command> run =
        command -> {
          overlay.close();
          command.action().run();
        };
    matches = new Rows<>(CommandPalette::row, true, run);
    matches.setFocusTraversable(false);
    matches.setPlaceholder(Controls.label("Nothing matches", "muted"));
    matches.setPrefHeight(330);
    query.setId("palette-query");
    query
        .textProperty()
        .subscribe(
            text -> {
              matches.getItems().setAll(suggestions.apply(text.strip()));
              matches.getItems().addAll(matching(commands, text));
              move(0);
            });
    query.setOnAction(
        _ -> Optional.ofNullable(matches.getSelectionModel().getSelectedItem()).ifPresent(run));
    query.addEventFilter(
        KeyEvent.KEY_PRESSED,
        event -> {
          if (event.getCode() == KeyCode.UP || event.getCode() == KeyCode.DOWN) {
            move(
                matches.getSelectionModel().getSelectedIndex()
                    + (event.getCode() == KeyCode.UP ? -1 : 1));
            event.consume();
          }
        });
    getStyleClass().addAll("sheet", "palette");
    getChildren()
        .addAll(
            query,
            Controls.label("Type a command, a rank's number or a path", "palette-hint"),
            matches);
  }

  public static void open(
      Overlay overlay, List<Command> commands, Function<String, List<Command>> suggestions) {
    CommandPalette palette = new CommandPalette(overlay, commands, suggestions);
    overlay.open(palette, palette.query);
  }

  /// The enabled commands whose titles hold every word typed; the earlier the match, the sooner.
  private static List<Command> matching(List<Command> commands, String typed) {
    List<String> words = List.of(typed.toLowerCase(Locale.ROOT).strip().split("\\s+", -1));
    Function<Command, String> title = command -> command.title().toLowerCase(Locale.ROOT);
    return commands.stream()
        .filter(command -> command.enabled().getValue())
        .filter(command -> words.stream().allMatch(title.apply(command)::contains))
        .sorted(Comparator.comparingInt(command -> title.apply(command).indexOf(words.getFirst())))
        .toList();
  }

  private void move(int index) {
    if (!matches.getItems().isEmpty()) {
      int row = Math.floorMod(index, matches.getItems().size());
      matches.choose(row);
      matches.scrollTo(Math.max(0, row - 5));
    }
  }

  private static Region row(Command command) {
    Label keys = Controls.rigid(Controls.label(command.shortcutText(), "muted"));
    return Controls.row("palette-row", new Label(command.title()), Controls.spring(), keys);
  }
}
