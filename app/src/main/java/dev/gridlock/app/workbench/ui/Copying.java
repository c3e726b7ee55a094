package dev.gridlock.app.workbench.ui;

import static java.util.stream.Collectors.joining;

import dev.gridlock.views.fx.PictureView;
import dev.gridlock.views.paint.Spot;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import javafx.geometry.Point2D;
import javafx.scene.Node;
import javafx.scene.Parent;
import javafx.scene.Scene;
import javafx.scene.control.ContextMenu;
import javafx.scene.control.Label;
import javafx.scene.control.Labeled;
import javafx.scene.control.TextInputControl;
import javafx.scene.input.Clipboard;
import javafx.scene.input.ContextMenuEvent;
import javafx.scene.input.DataFormat;
import javafx.scene.input.MouseEvent;
import javafx.scene.text.Text;
import javafx.scene.text.TextFlow;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.javafx.FontIcon;

/// Copy and the context menu, for every node of a scene.
public final class Copying {
  /// A node that knows best what to copy of it, and what else its menu offers.
  public interface Source {
    String copied();

    default List<Command> commands() {
      return List.of();
    }
  }

  private Copying() {}

  public static void install(Scene scene) {
    ContextMenu menu = new ContextMenu();
    scene.addEventFilter(MouseEvent.MOUSE_PRESSED, _ -> menu.hide());
    scene.addEventHandler(
        ContextMenuEvent.CONTEXT_MENU_REQUESTED,
        event -> {
          if (event.getTarget() instanceof Node target) {
            menu.getItems()
                .setAll(commands(target, event).stream().map(Command::menuItem).toList());
            menu.show(scene.getWindow(), event.getScreenX(), event.getScreenY());
          }
        });
  }

  public static void copy(String text) {
    Clipboard.getSystemClipboard().setContent(Map.of(DataFormat.PLAIN_TEXT, text));
  }

  /// Copies what is selected in the node that has the keyboard.
  public static void copyFrom(@Nullable Node focused) {
    if (focused instanceof TextInputControl field) {
      field.copy();
    } else if (focused instanceof PictureView picture) {
      copyImage(picture);
    } else {
      Controls.around(focused, Source.class).ifPresent(source -> copy(source.copied()));
    }
  }

  /// The words that a node shows.
  public static String textOf(Node node) {
    return !node.isVisible()
        ? ""
        : switch (node) {
          case MessageLine line -> line.text();
          case Labeled label -> Objects.toString(label.getText(), "");
          case FontIcon _ -> "";
          case Text text -> text.getText();
          case Parent parent ->
              parent.getChildrenUnmodifiable().stream()
                  .map(Copying::textOf)
                  .filter(text -> !text.isEmpty())
                  .collect(joining(parent instanceof TextFlow ? "" : "  "));
          default -> "";
        };
  }

  private static List<Command> commands(Node target, ContextMenuEvent event) {
    List<Command> commands = new ArrayList<>();
    PictureView picture = Controls.around(target, PictureView.class).orElse(null);
    Source source = Controls.around(target, Source.class).orElse(null);
    if (picture != null) {
      Point2D point = picture.sceneToLocal(event.getSceneX(), event.getSceneY());
      Spot spot = picture.spotAt(point.getX(), point.getY());
      if (spot != null) {
        commands.add(Command.of("Copy the description", "", () -> copy(spot.tip())));
      }
      commands.add(Command.of("Copy the picture", "", () -> copyImage(picture)));
      commands.add(Command.of("Zoom out to fit", "", picture::fit));
    } else if (source != null) {
      commands.add(Command.of("Copy", "", () -> copy(source.copied())));
      commands.addAll(source.commands());
    } else {
      Controls.around(target, Label.class)
          .ifPresent(label -> commands.add(Command.of("Copy", "", () -> copy(textOf(label)))));
    }
    return commands;
  }

  private static void copyImage(Node node) {
    Clipboard.getSystemClipboard().setContent(Map.of(DataFormat.IMAGE, node.snapshot(null, null)));
  }
}
