package dev.gridlock.app.workbench.editor;

import static java.util.stream.Collectors.joining;

import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;
import org.fxmisc.richtext.CodeArea;

/// The keys that know about indentation and comments.
final class Typing {
  private static final String INDENT = "    ";

  private final CodeArea area;

  private Typing(CodeArea area) {
    this.area = area;
  }

  static void install(CodeArea area) {
    area.addEventFilter(KeyEvent.KEY_PRESSED, new Typing(area)::key);
  }

  private void key(KeyEvent event) {
    if (event.isConsumed()) {
      return;
    }
    KeyCode code = event.getCode();
    boolean plain = !event.isShortcutDown() && !event.isControlDown() && !event.isAltDown();
    if (code == KeyCode.ENTER && plain) {
      newLine();
    } else if (code == KeyCode.TAB && plain && event.isShiftDown()) {
      changeLines(line -> line.replaceFirst("^ {1,4}", ""));
    } else if (code == KeyCode.TAB && plain && area.getSelection().getLength() > 0) {
      changeLines(line -> INDENT + line);
    } else if (code == KeyCode.TAB && plain) {
      area.replaceSelection(INDENT.substring(area.getCaretColumn() % INDENT.length()));
    } else if (code == KeyCode.SLASH && event.isShortcutDown()) {
      boolean commented = area.getText(firstLine()).stripLeading().startsWith("#");
      changeLines(
          line ->
              commented ? line.replaceFirst("^( *)# ?", "$1") : line.replaceFirst("^ *", "$0# "));
    } else {
      return;
    }
    area.requestFollowCaret();
    event.consume();
  }

  private void newLine() {
    String before = area.getText(area.getCurrentParagraph()).substring(0, area.getCaretColumn());
    String indent = before.substring(0, before.length() - before.stripLeading().length());
    area.replaceSelection("\n" + indent + (before.stripTrailing().endsWith(":") ? INDENT : ""));
  }

  private int firstLine() {
    return area.getCaretSelectionBind().getStartParagraphIndex();
  }

  /// Changes the selected lines as one edit.
  private void changeLines(UnaryOperator<String> change) {
    var selection = area.getCaretSelectionBind();
    boolean selected = selection.getLength() > 0;
    int last =
        selection.getEndParagraphIndex()
            - (selected && selection.getEndColumnPosition() == 0 ? 1 : 0);
    int start = area.getAbsolutePosition(firstLine(), 0);
    int end = area.getAbsolutePosition(last, area.getParagraphLength(last));
    String changed =
        Stream.of(area.getText(start, end).split("\n", -1)).map(change).collect(joining("\n"));
    area.replaceText(start, end, changed);
    if (selected) {
      area.selectRange(start, start + changed.length());
    }
  }
}
