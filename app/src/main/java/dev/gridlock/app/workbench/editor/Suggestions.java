package dev.gridlock.app.workbench.editor;

import dev.gridlock.app.workbench.ui.Controls;
import dev.gridlock.simulator.scenario.Scenario;
import dev.gridlock.simulator.scenario.code.Builtin;
import java.time.Duration;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javafx.application.Platform;
import javafx.scene.control.Label;
import javafx.scene.control.Tooltip;
import javafx.scene.input.KeyCode;
import javafx.scene.input.KeyEvent;
import javafx.scene.layout.VBox;
import javafx.stage.Popup;
import org.fxmisc.richtext.CodeArea;
import org.fxmisc.richtext.event.MouseOverTextEvent;

/// Completion, on Ctrl+Space and after a dot, and help on the word under the pointer.
final class Suggestions {
  private static final int MOST_SHOWN = 12;
  private static final Pattern WORD = Pattern.compile("[A-Za-z_]\\w*");
  private static final Pattern TYPED = Pattern.compile("(\\.?)(\\w*)$");

  private final CodeArea area;
  private final Popup popup = new Popup();
  private final VBox list = Controls.styled(new VBox(), "suggestions");
  private final Tooltip tip = new Tooltip();
  private List<String> choices = List.of();
  private int typed;
  private int chosen;

  private Suggestions(CodeArea area) {
    this.area = area;
  }

  static void install(CodeArea area) {
    new Suggestions(area).listen();
  }

  private void listen() {
    popup.getContent().add(list);
    popup.setAutoHide(true);
    area.addEventFilter(KeyEvent.KEY_PRESSED, this::key);
    area.addEventHandler(
        KeyEvent.KEY_TYPED,
        event -> {
          if (event.getCharacter().equals(".") || popup.isShowing()) {
            Platform.runLater(this::offer);
          }
        });
    area.focusedProperty().subscribe(popup::hide);
    area.setMouseOverTextDelay(Duration.ofMillis(500));
    area.addEventHandler(MouseOverTextEvent.MOUSE_OVER_TEXT_BEGIN, this::explain);
    area.addEventHandler(MouseOverTextEvent.MOUSE_OVER_TEXT_END, _ -> tip.hide());
  }

  private void key(KeyEvent event) {
    tip.hide();
    if (event.getCode() == KeyCode.SPACE && event.isControlDown()) {
      offer();
    } else if (!popup.isShowing()) {
      return;
    } else if (event.getCode() == KeyCode.UP || event.getCode() == KeyCode.DOWN) {
      chosen = Math.floorMod(chosen + (event.getCode() == KeyCode.UP ? -1 : 1), choices.size());
      draw();
    } else if (event.getCode() == KeyCode.ENTER || event.getCode() == KeyCode.TAB) {
      accept(choices.get(chosen));
    } else {
      if (event.getCode().isNavigationKey()) {
        popup.hide();
      } else if (event.getCode() == KeyCode.BACK_SPACE) {
        Platform.runLater(this::offer);
      }
      return;
    }
    event.consume();
  }

  private void offer() {
    String before = area.getText(area.getCurrentParagraph()).substring(0, area.getCaretColumn());
    MatchResult end = TYPED.matcher(before).results().findFirst().orElseThrow();
    boolean member = !end.group(1).isEmpty();
    String start = end.group(2);
    // Outside a member's name, the list would follow every space and bracket.
    boolean wanted = !before.contains("#") && (member || !start.isEmpty() || !popup.isShowing());
    typed = start.length();
    chosen = 0;
    choices =
        names(member).filter(name -> wanted && name.startsWith(start)).distinct().sorted().toList();
    if (choices.isEmpty() || choices.contains(start)) {
      popup.hide();
      return;
    }
    draw();
    area.getCaretBounds().ifPresent(caret -> popup.show(area, caret.getMinX(), caret.getMaxY()));
  }

  private Stream<String> names(boolean member) {
    return member
        ? Stream.concat(Builtin.labels(true).stream(), LanguageHelp.members())
        : Stream.of(
                Scenario.builtInNames().stream(),
                Scenario.keywords().stream(),
                Pattern.compile("(?m)(?:^ *def |^ *for |^ *(?=\\w+ *=[^=]))(\\w+)")
                    .matcher(area.getText())
                    .results()
                    .map(match -> match.group(1)))
            .flatMap(names -> names);
  }

  private void draw() {
    list.getChildren().clear();
    int first = Math.max(0, chosen - MOST_SHOWN + 1);
    for (String choice : choices.subList(first, Math.min(choices.size(), first + MOST_SHOWN))) {
      Label row =
          Controls.label(
              LanguageHelp.signature(choice),
              "code",
              choice.equals(choices.get(chosen)) ? "chosen" : "other");
      row.setMaxWidth(Double.MAX_VALUE);
      row.setOnMouseClicked(_ -> accept(choice));
      list.getChildren().add(row);
    }
  }

  private void accept(String choice) {
    popup.hide();
    area.replaceText(area.getCaretPosition() - typed, area.getCaretPosition(), choice);
  }

  private void explain(MouseOverTextEvent event) {
    int at = event.getCharacterIndex();
    WORD.matcher(area.getText())
        .results()
        .filter(word -> word.start() <= at && at < word.end())
        .findFirst()
        .flatMap(word -> LanguageHelp.of(word.group()))
        .ifPresent(
            help -> {
              tip.setText(help);
              tip.show(
                  area, event.getScreenPosition().getX(), event.getScreenPosition().getY() + 14);
            });
  }
}
