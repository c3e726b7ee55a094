package dev.gridlock.app.workbench.ui;

import static java.util.stream.Collectors.joining;

import dev.gridlock.simulator.Words;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import javafx.scene.Node;
import javafx.scene.control.ListCell;
import javafx.scene.control.ListView;
import javafx.scene.control.SelectionMode;
import javafx.scene.control.skin.VirtualFlow;
import javafx.scene.input.KeyCode;
import javafx.scene.input.MouseButton;
import javafx.scene.layout.Region;

/// A list whose rows are drawn by a function, and do something on a click or on Enter.
public final class Rows<T> extends ListView<T> implements Copying.Source {
  private static final int MOST_COPIED = 10_000;

  private Function<T, String> spelling;
  private int rowToReveal = -1;

  /// `draw` makes a row's node. With `wraps`, that gets the list's width and any height it needs.
  public Rows(Function<T, Region> draw, boolean wraps, Consumer<T> onAction) {
    this(() -> draw, wraps, onAction);
  }

  /// Each cell gets a function of its own, which may fill the same node again and again. That costs
  /// far less than making and styling a new one.
  public Rows(Supplier<Function<T, Region>> drawers, boolean wraps, Consumer<T> onAction) {
    getStyleClass().add("rows");
    getSelectionModel().setSelectionMode(SelectionMode.MULTIPLE);
    spelling = item -> Copying.textOf(drawers.get().apply(item));
    setMinSize(0, 0);
    setCellFactory(_ -> new Row(drawers.get(), wraps, onAction));
    setOnKeyPressed(
        event -> {
          T item = getSelectionModel().getSelectedItem();
          if (event.getCode() == KeyCode.ENTER && item != null) {
            onAction.accept(item);
            event.consume();
          }
        });
  }

  /// How a row is copied, if not as the words that it shows.
  public void spell(Function<T, String> text) {
    spelling = text;
  }

  @Override
  public String copied() {
    return spelled(getSelectionModel().getSelectedItems());
  }

  @Override
  public List<Command> commands() {
    String title =
        getItems().size() > MOST_COPIED
            ? "Copy the first " + Words.count(MOST_COPIED, "row")
            : "Copy all";
    return List.of(Command.of(title, "", () -> Copying.copy(spelled(getItems()))));
  }

  private String spelled(List<T> items) {
    return items.stream().limit(MOST_COPIED).map(spelling).collect(joining("\n"));
  }

  /// Makes this the only selected row.
  public void choose(int row) {
    getSelectionModel().clearAndSelect(row);
  }

  /// Draws the rows on show again, when what their items stand for has changed.
  public void redraw() {
    for (Node node : lookupAll(".list-cell")) {
      if (node instanceof Rows<?>.Row row) {
        row.redraw();
      }
    }
  }

  /// Scrolling lays the list out at once, so it is spared a list that is at its top already.
  public void scrollToTop() {
    if (lookup(".virtual-flow") instanceof VirtualFlow<?> flow && flow.getPosition() > 0) {
      scrollTo(0);
    }
  }

  /// Scrolls a row of fixed height to the upper third, once the list knows its own size.
  public void reveal(int row) {
    rowToReveal = row;
    requestLayout();
  }

  @Override
  protected void layoutChildren() {
    super.layoutChildren();
    if (rowToReveal >= 0 && lookup(".virtual-flow") instanceof VirtualFlow<?> flow) {
      flow.layout();
      double shown = getHeight() / getFixedCellSize();
      double beyond = getItems().size() - shown;
      flow.setPosition(
          beyond <= 0 ? 0 : Math.clamp((rowToReveal - Math.floor(shown / 3)) / beyond, 0, 1));
      rowToReveal = -1;
    }
  }

  private final class Row extends ListCell<T> {
    private final Function<T, Region> draw;
    private final boolean wraps;

    Row(Function<T, Region> draw, boolean wraps, Consumer<T> onAction) {
      this.draw = draw;
      this.wraps = wraps;
      if (wraps) {
        setPrefWidth(0);
      }
      setOnMouseClicked(
          event -> {
            if (!isEmpty()
                && event.getButton() == MouseButton.PRIMARY
                && !event.isShiftDown()
                && !event.isShortcutDown()) {
              onAction.accept(getItem());
            }
          });
    }

    void redraw() {
      setGraphic(isEmpty() || getItem() == null ? null : draw.apply(getItem()));
    }

    @Override
    protected void updateItem(T item, boolean empty) {
      super.updateItem(item, empty);
      redraw();
    }

    @Override
    protected double computePrefHeight(double width) {
      return wraps && getGraphic() != null
          ? getGraphic().prefHeight(room()) + snappedTopInset() + snappedBottomInset()
          : super.computePrefHeight(width);
    }

    @Override
    protected void layoutChildren() {
      super.layoutChildren();
      if (wraps && getGraphic() != null) {
        getGraphic()
            .resizeRelocate(
                snappedLeftInset(),
                snappedTopInset(),
                room(),
                getHeight() - snappedTopInset() - snappedBottomInset());
      }
    }

    private double room() {
      return Rows.this.getWidth() - 36;
    }
  }
}
