package dev.gridlock.app.workbench.shell;

import dev.gridlock.app.CausePages;
import dev.gridlock.app.Manual;
import dev.gridlock.app.workbench.ui.Controls;
import dev.gridlock.app.workbench.ui.Copying;
import dev.gridlock.app.workbench.ui.MessageLine;
import dev.gridlock.app.workbench.ui.Overlay;
import dev.gridlock.simulator.report.Cause;
import java.util.stream.Stream;
import javafx.collections.FXCollections;
import javafx.scene.Node;
import javafx.scene.control.ComboBox;
import javafx.scene.control.ScrollPane;
import javafx.scene.layout.GridPane;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import javafx.scene.text.TextFlow;
import org.kordamp.ikonli.feather.Feather;

/// Shows the manual over the window. Its Markdown is plain: headings, paragraphs, tables and code.
public final class ManualSheet {
  private ManualSheet() {}

  public static void open(Overlay overlay) {
    ComboBox<String> pages = new ComboBox<>(FXCollections.observableArrayList(Manual.pages()));
    ScrollPane text = show(overlay, pages);
    pages.valueProperty().subscribe((_, page) -> fill(text, Manual.page(page)));
    pages.setValue("workbench.md");
  }

  public static void explain(Overlay overlay, Cause cause) {
    fill(show(overlay, Controls.label(cause.toString(), "page-title")), CausePages.page(cause));
  }

  private static ScrollPane show(Overlay overlay, Node title) {
    ScrollPane text = new ScrollPane();
    text.setFitToWidth(true);
    text.setPrefHeight(overlay.getScene().getHeight() - 190);
    VBox sheet =
        new VBox(
            Controls.row(
                "pane-bar",
                title,
                Controls.spring(),
                Controls.iconButton(Feather.X, "Close", overlay::close)),
            text);
    overlay.open(Controls.styled(sheet, "sheet", "manual"), text);
    return text;
  }

  private static void fill(ScrollPane text, String markdown) {
    VBox page = Controls.styled(new VBox(), "manual-page");
    String[] parts = markdown.split("(?m)^```.*\\n?", -1);
    for (int part = 0; part < parts.length; part++) {
      if (part % 2 == 1) {
        page.getChildren().add(Controls.paragraph(parts[part].stripTrailing(), "code", "listing"));
      } else {
        Stream.of(
                parts[part]
                    .replaceAll("!\\[.*?]\\(.*?\\)", "")
                    .replaceAll("\\[([^]]*)]\\([^)]*\\)", "$1")
                    .split("\\n\\n|\\n(?=- |\\d+\\. )", -1))
            .map(String::strip)
            .filter(block -> !block.isEmpty())
            .forEach(block -> page.getChildren().add(block(block)));
      }
    }
    text.setContent(page);
    text.setVvalue(0);
  }

  private static Node block(String block) {
    if (block.startsWith("#")) {
      return Controls.paragraph(block.replaceFirst("#+ ", "").replace("`", ""), "hint-title");
    }
    if (!block.startsWith("|")) {
      return prose(block.replace('\n', ' '));
    }
    GridPane table = Controls.styled(new GridPane(), "manual-table");
    for (String line : block.lines().filter(row -> !row.matches("[|: -]*")).toList()) {
      String[] cells = line.replaceAll("^\\||\\|$", "").split("(?<!\\\\)\\|", -1);
      table.addRow(
          table.getRowCount(),
          Stream.of(cells)
              .map(cell -> prose(cell.replace("\\|", "|").strip()))
              .toArray(Node[]::new));
    }
    // Long cells must not squeeze the short ones beside them.
    table
        .getChildren()
        .forEach(
            cell ->
                ((Region) cell).setMinWidth(Math.min(130, 8.0 * Copying.textOf(cell).length())));
    return table;
  }

  private static Node prose(String text) {
    return new TextFlow(MessageLine.texts(text.replace("**", "")).toArray(Node[]::new));
  }
}
