package dev.gridlock.app.workbench.ui;

import static javafx.scene.input.KeyCode.ENTER;

import java.util.function.BiConsumer;
import java.util.function.Consumer;
import javafx.geometry.Pos;
import javafx.scene.control.Label;
import javafx.scene.control.TextField;
import javafx.scene.input.KeyEvent;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import org.kordamp.ikonli.feather.Feather;

/// The bar that Ctrl+F opens. It only asks; its owner does the finding.
public final class FindBar extends HBox {
  /// A pane that has one.
  public interface Owner {
    FindBar findBar();
  }

  /// Where to look from the present place.
  public enum Direction {
    HERE,
    NEXT,
    PREVIOUS
  }

  private final TextField field = new TextField();
  private final Label result = Controls.rigid(Controls.label("", "muted", "find-result"));

  public FindBar(BiConsumer<String, Direction> finder, Runnable onClose) {
    Consumer<Direction> find =
        direction -> {
          result.setText("");
          if (!field.getText().isEmpty()) {
            finder.accept(field.getText(), direction);
          }
        };
    Runnable close =
        () -> {
          Controls.show(this, false);
          onClose.run();
        };
    field.setPromptText("Find");
    HBox.setHgrow(field, Priority.ALWAYS);
    field.textProperty().subscribe((_, _) -> find.accept(Direction.HERE));
    addEventFilter(
        KeyEvent.KEY_PRESSED,
        event -> {
          switch (event.getCode()) {
            case ESCAPE -> close.run();
            case ENTER, F3 ->
                find.accept(event.isShiftDown() ? Direction.PREVIOUS : Direction.NEXT);
            default -> {
              return;
            }
          }
          event.consume();
        });
    getStyleClass().addAll("pane-bar", "find-bar");
    setAlignment(Pos.CENTER_LEFT);
    getChildren()
        .addAll(
            field,
            result,
            Controls.iconButton(
                Feather.CHEVRON_UP,
                "Previous (Shift+Enter)",
                () -> find.accept(Direction.PREVIOUS)),
            Controls.iconButton(
                Feather.CHEVRON_DOWN, "Next (Enter)", () -> find.accept(Direction.NEXT)),
            Controls.iconButton(Feather.X, "Close (Escape)", close));
    Controls.show(this, false);
  }

  public void open() {
    Controls.show(this, true);
    field.requestFocus();
    field.selectAll();
  }

  public void tell(String outcome) {
    result.setText(outcome);
  }
}
