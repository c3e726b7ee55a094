package dev.gridlock.app.workbench.shell;

import dev.gridlock.app.workbench.ui.Command;
import dev.gridlock.app.workbench.ui.Controls;
import dev.gridlock.app.workbench.ui.Overlay;
import dev.gridlock.app.workbench.ui.Rows;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javafx.scene.control.Label;
import javafx.scene.layout.VBox;

/// The page of shortcuts.
public final class KeyHelp {
  private static final List<Map.Entry<String, String>> IN_PANES =
      List.of(
          Map.entry("Move the selection in a picture", "Arrows"),
          Map.entry("Pan", "Drag, Shift+arrows"),
          Map.entry("Zoom", "Wheel, + and -"),
          Map.entry("Zoom only time, only lanes", "Shift+wheel, Alt+wheel"),
          Map.entry("Zoom out to fit", "0"),
          Map.entry("Follow a row of a list", "Enter"),
          Map.entry("Open, compare a layout in What if", "Enter, Space"),
          Map.entry("Measure a range of the timeline", "Shift+drag"),
          Map.entry("Complete a name", "Ctrl+Space"),
          Map.entry("Comment lines in or out", "Ctrl+/"));

  private KeyHelp() {}

  public static void open(Overlay overlay, List<Command> commands) {
    Stream<Map.Entry<String, String>> shortcuts =
        commands.stream()
            .filter(command -> !command.keys().isEmpty())
            .map(command -> Map.entry(command.title(), command.shortcutText()));
    var rows =
        new Rows<Map.Entry<String, String>>(
            key ->
                Controls.row(
                    "palette-row",
                    new Label(key.getKey()),
                    Controls.spring(),
                    Controls.label(key.getValue(), "muted")),
            true,
            _ -> {});
    rows.getItems().setAll(Stream.concat(IN_PANES.stream(), shortcuts).toList());
    rows.setPrefHeight(440);
    VBox sheet = new VBox(Controls.label("Keys and mouse", "hint-title", "palette-hint"), rows);
    overlay.open(Controls.styled(sheet, "sheet", "palette"), rows);
  }
}
