package dev.gridlock.app.workbench.ui;

import dev.gridlock.simulator.report.Citation;
import dev.gridlock.simulator.trace.Location;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.control.Tooltip;
import javafx.scene.layout.Region;
import javafx.scene.text.Text;

/// One line of a message, in which `backquoted` parts are set as code. What does not fit is cut
/// off, and the tip has it all.
public final class MessageLine extends Region {
  private final Tooltip tip = new Tooltip();

  public MessageLine(String... styles) {
    Controls.styled(this, styles);
    setMinWidth(0);
    Tooltip.install(this, tip);
  }

  /// The same for text that wraps.
  public static List<Text> texts(String message) {
    return parts(message, Text::new);
  }

  /// What a citation says, with the marked code in place of a leading "this".
  public static String spelledOut(Citation citation) {
    Location at = citation.at();
    int end = at.column() - 1 + at.length();
    return citation.text().startsWith("this is ") && at.column() > 0 && end <= at.excerpt().length()
        ? "`" + at.excerpt().substring(at.column() - 1, end) + "`" + citation.text().substring(4)
        : citation.text();
  }

  public String text() {
    return tip.getText();
  }

  public void set(String message) {
    if (!message.equals(text())) {
      tip.setText(message);
      setAccessibleText(message);
      getChildren().setAll(parts(message.replace('\n', ' '), Label::new));
    }
  }

  private static <T extends Node> List<T> parts(String message, Function<String, T> make) {
    String[] parts = message.split("`", -1);
    return parts.length % 2 == 0
        ? List.of(Controls.styled(make.apply(message), "words"))
        : IntStream.range(0, parts.length)
            .mapToObj(
                part ->
                    Controls.styled(make.apply(parts[part]), part % 2 == 0 ? "words" : "quoted"))
            .toList();
  }

  @Override
  protected double computePrefWidth(double height) {
    return getChildren().stream().mapToDouble(part -> snapSizeX(part.prefWidth(-1))).sum();
  }

  @Override
  protected double computePrefHeight(double width) {
    return getChildren().isEmpty() ? 0 : getChildren().getFirst().prefHeight(-1);
  }

  @Override
  protected void layoutChildren() {
    double x = 0;
    for (Node part : getChildren()) {
      double width = Math.min(snapSizeX(part.prefWidth(-1)), getWidth() - x);
      part.setVisible(width > 0);
      part.resizeRelocate(x, 0, width, getHeight());
      x += width;
    }
  }
}
