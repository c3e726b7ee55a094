package dev.gridlock.app.workbench.ui;

import atlantafx.base.theme.Styles;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.Words;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.TextField;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;

/// Shows a question or the command palette over the window, and holds the keyboard meanwhile.
public final class Overlay extends StackPane {
  /// One way to answer a question.
  public record Answer(String text, Runnable action) {}

  private @Nullable Node focusedBefore;

  public Overlay() {
    getStyleClass().add("overlay");
    setVisible(false);
    setOnMousePressed(
        event -> {
          if (equals(event.getTarget())) {
            close();
          }
        });
    addEventFilter(KeyEvent.KEY_PRESSED, this::key);
    // No shortcut may act on the window behind.
    setOnKeyPressed(KeyEvent::consume);
  }

  public void open(Region content, Node focus) {
    if (!isVisible() && getScene() != null) {
      focusedBefore = getScene().getFocusOwner();
    }
    content.setMaxHeight(USE_PREF_SIZE);
    getChildren().setAll(content);
    setVisible(true);
    focus.requestFocus();
  }

  public void close() {
    setVisible(false);
    getChildren().clear();
    if (focusedBefore != null) {
      focusedBefore.requestFocus();
    }
  }

  public void tell(String title, String text) {
    dialog(title, text, List.of(new Answer("OK", () -> {})));
  }

  /// The first answer is the default. Cancel is added, and Escape means it.
  public void ask(String title, String text, Answer... answers) {
    dialog(
        title,
        text,
        Stream.concat(Stream.of(answers), Stream.of(new Answer("Cancel", () -> {}))).toList());
  }

  /// Asks for one line of text.
  public void prompt(String title, String text, String initial, Consumer<String> onAnswer) {
    TextField field = new TextField(initial);
    Runnable accept = () -> onAnswer.accept(field.getText().strip());
    ask(title, text, new Answer("OK", accept));
    ((VBox) getChildren().getFirst()).getChildren().add(2, field);
    field.setOnAction(
        _ -> {
          close();
          accept.run();
        });
    field.requestFocus();
  }

  /// Runs an action, and tells the user if it fails on something that they can put right.
  public boolean attempt(String failure, Runnable action) {
    try {
      action.run();
      return true;
    } catch (InputException e) {
      tell(failure, Words.capitalised(String.valueOf(e.getMessage())));
      return false;
    }
  }

  private void dialog(String title, String text, List<Answer> answers) {
    HBox buttons = Controls.styled(new HBox(), "answers");
    for (Answer answer : answers) {
      Runnable action =
          () -> {
            close();
            answer.action().run();
          };
      buttons.getChildren().add(Controls.button(answer.text(), action));
    }
    Node first = Controls.styled(buttons.getChildren().getFirst(), Styles.ACCENT);
    VBox dialog =
        new VBox(Controls.paragraph(title, "hint-title"), Controls.paragraph(text), buttons);
    open(Controls.styled(dialog, "sheet", "dialog"), first);
  }

  private void key(KeyEvent event) {
    List<Node> buttons = List.copyOf(lookupAll(".answers .button"));
    int at = buttons.indexOf(getScene().getFocusOwner());
    KeyCode code = event.getCode();
    if (code == KeyCode.ESCAPE) {
      close();
    } else if (at >= 0 && code == KeyCode.ENTER) {
      ((Button) buttons.get(at)).fire();
    } else if (at >= 0 && (code == KeyCode.TAB || code.isArrowKey())) {
      boolean back = event.isShiftDown() || code == KeyCode.LEFT || code == KeyCode.UP;
      List<Node> row = buttons.get(at).getParent().getChildrenUnmodifiable();
      row.get(Math.floorMod(row.indexOf(buttons.get(at)) + (back ? -1 : 1), row.size()))
          .requestFocus();
    } else if (code != KeyCode.TAB) {
      return;
    }
    event.consume();
  }
}
