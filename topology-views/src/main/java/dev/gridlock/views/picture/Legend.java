package dev.gridlock.views.picture;

import dev.gridlock.views.paint.Align;
import dev.gridlock.views.paint.Box;
import dev.gridlock.views.paint.Painter;
import dev.gridlock.views.paint.TextStyle;
import dev.gridlock.views.paint.Theme;
import dev.gridlock.views.replay.Mark;
import java.util.function.Consumer;

/// A row of keys along the bottom of a picture. Keys that do not fit are left out.
public final class Legend {
  public static final double HEIGHT = 26;

  private final Painter painter;
  private final Theme theme;
  private final double y;
  private final double right;
  private double x = 12;

  Legend(Painter painter, PictureContext context) {
    this(painter, context.theme(), context.width(), context.height());
  }

  public Legend(Painter painter, Theme theme, double width, double height) {
    this.painter = painter;
    this.theme = theme;
    y = height - HEIGHT / 2;
    right = width - 6;
  }

  public Legend mark(Mark mark, String label) {
    return key(label, box -> Glyphs.paint(painter, mark, box.centreX(), y, 11, theme));
  }

  public Legend swatch(int colour, String label) {
    return key(label, box -> painter.fill(box.inset(1), 2, colour));
  }

  public Legend note(String text) {
    String shown = TextStyle.SMALL.fit(text, right - x);
    painter.text(shown, x, y, TextStyle.SMALL, theme.text, Align.LEFT);
    x += TextStyle.SMALL.width(shown) + 14;
    return this;
  }

  /// A strip of colours between the labels of its ends.
  public Legend scale(String low, double width, String high, Consumer<Box> strip) {
    double start = x + TextStyle.SMALL.width(low) + 5;
    double end = start + width + 5 + TextStyle.SMALL.width(high);
    if (end <= right) {
      painter.text(low, x, y, TextStyle.SMALL, theme.muted, Align.LEFT);
      strip.accept(new Box(start, y - 5, width, 10).snapped());
      painter.text(high, start + width + 5, y, TextStyle.SMALL, theme.muted, Align.LEFT);
      x = end + 14;
    }
    return this;
  }

  public Legend key(String label, Consumer<Box> symbol) {
    double end = x + 17 + TextStyle.SMALL.width(label);
    if (end <= right) {
      symbol.accept(Box.around(x + 6, y, 12, 12).snapped());
      painter.text(label, x + 17, y, TextStyle.SMALL, theme.muted, Align.LEFT);
      x = end + 12;
    }
    return this;
  }
}
