package dev.gridlock.app.workbench.ui;

import atlantafx.base.theme.Styles;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import javafx.beans.value.ObservableValue;
import javafx.geometry.Pos;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.Tooltip;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/// The few kinds of plain control that the workbench is built from.
public final class Controls {
  private Controls() {}

  public static Label label(String text, String... styles) {
    Label label = styled(new Label(text), styles);
    label.setMnemonicParsing(false);
    return label;
  }

  /// A label that grows downwards to show all its text.
  public static Label paragraph(String text, String... styles) {
    Label label = label(text, styles);
    label.setWrapText(true);
    label.setMinHeight(Region.USE_PREF_SIZE);
    return label;
  }

  public static Button button(String text, Runnable action, String... styles) {
    Button button = rigid(styled(new Button(text), styles));
    button.setMnemonicParsing(false);
    button.setOnAction(_ -> action.run());
    return button;
  }

  /// A button that shows only an icon, and says what it does in a tip.
  public static Button iconButton(Feather icon, String tip, Runnable action) {
    Button button = button("", action, Styles.FLAT, "tool");
    button.setGraphic(new FontIcon(icon));
    button.setTooltip(new Tooltip(tip));
    button.setAccessibleText(tip);
    return button;
  }

  /// Keeps a control from being squeezed.
  public static <T extends Region> T rigid(T region) {
    region.setMinWidth(Region.USE_PREF_SIZE);
    return region;
  }

  public static Region spring() {
    Region spring = new Region();
    HBox.setHgrow(spring, Priority.ALWAYS);
    return spring;
  }

  public static HBox row(String style, Node... children) {
    HBox row = styled(new HBox(children), style);
    row.setAlignment(Pos.CENTER_LEFT);
    return row;
  }

  public static <T extends Node> T styled(T node, String... styles) {
    node.getStyleClass().addAll(styles);
    return node;
  }

  /// Gives a node just these styles. Setting the same again would style all that is in it anew.
  public static void restyle(Node node, String... styles) {
    if (!node.getStyleClass().equals(List.of(styles))) {
      node.getStyleClass().setAll(styles);
    }
  }

  /// A hidden node also gives up its room.
  public static void show(Node node, boolean shown) {
    node.setVisible(shown);
    node.setManaged(shown);
  }

  /// The node itself or its nearest ancestor that is of this type.
  public static <T> Optional<T> around(@Nullable Node node, Class<T> type) {
    return Stream.iterate(node, Objects::nonNull, Node::getParent)
        .filter(type::isInstance)
        .map(type::cast)
        .findFirst();
  }

  /// What a pane shows when it has nothing else.
  public static Node hint(String title, String detail, Node... actions) {
    VBox hint =
        styled(
            new VBox(label(title, "hint-title"), paragraph(detail.replace("`", ""), "muted")),
            "hint");
    hint.getChildren().addAll(actions);
    hint.setMinSize(0, 0);
    return hint;
  }

  /// Calls `update` when any of the values has changed, but only while the node is on show: a pane
  /// behind another costs nothing.
  public static void follow(Node node, Runnable update, ObservableValue<?>... values) {
    Runnable ifShown =
        () -> {
          if (node.getScene() != null) {
            update.run();
          }
        };
    node.sceneProperty().addListener((_, _, _) -> ifShown.run());
    for (ObservableValue<?> value : values) {
      value.addListener((_, _, _) -> ifShown.run());
    }
  }
}
