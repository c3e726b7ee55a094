package dev.gridlock.views.picture;

import dev.gridlock.views.paint.Align;
import dev.gridlock.views.paint.Box;
import dev.gridlock.views.paint.Painter;
import dev.gridlock.views.paint.Pen;
import dev.gridlock.views.paint.TextStyle;
import dev.gridlock.views.paint.Theme;
import dev.gridlock.views.replay.Mark;

/// The shapes of the marks.
public final class Glyphs {
  private Glyphs() {}

  /// Draws a mark about `size` pixels across, centred on `x`, `y`.
  public static void paint(
      Painter painter, Mark mark, double x, double y, double size, Theme theme) {
    painter.scaled(size / 12, x, y, () -> paint(painter, mark, theme));
  }

  private static void paint(Painter painter, Mark mark, Theme theme) {
    int colour = mark.colour(theme);
    Pen pen = Pen.solid(colour, 2);
    switch (mark) {
      case CULPRIT -> {
        painter.polygon(colour, 0, -6.8, 7.2, 5.8, -7.2, 5.8);
        painter.fill(new Box(-0.85, -2.4, 1.7, 4.3), 0, theme.background);
        painter.fill(new Box(-0.85, 2.8, 1.7, 1.7), 0, theme.background);
      }
      case VICTIM ->
          painter.polygon(colour, -4.5, -5.5, 4.5, -5.5, 0.8, 0, 4.5, 5.5, -4.5, 5.5, -0.8, 0);
      case BLOCKED -> {
        painter.fill(new Box(-4, -4.5, 3, 9), 0, colour);
        painter.fill(new Box(1, -4.5, 3, 9), 0, colour);
      }
      case RUNNING -> painter.polygon(colour, -3.5, -5, 5, 0, -3.5, 5);
      case FINISHED -> painter.line(pen, -4.5, 0.5, -1.5, 3.5, 4.5, -3.5);
      case DEAD -> {
        painter.line(pen, -4, -4, 4, 4);
        painter.line(pen, -4, 4, 4, -4);
      }
      case UNKNOWN -> painter.text("?", 0, 0, TextStyle.STRONG, colour, Align.CENTRE);
    }
  }
}
