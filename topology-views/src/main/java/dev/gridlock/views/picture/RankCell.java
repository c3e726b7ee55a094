package dev.gridlock.views.picture;

import dev.gridlock.views.paint.Align;
import dev.gridlock.views.paint.Box;
import dev.gridlock.views.paint.Painter;
import dev.gridlock.views.paint.Pen;
import dev.gridlock.views.paint.TextStyle;
import dev.gridlock.views.paint.Theme;
import dev.gridlock.views.replay.Mark;

/// One rank as a tile in its node's colour, with as much detail as its size allows.
final class RankCell {
  private RankCell() {}

  /// The `caption` goes under the rank's number if there is room.
  static void paint(Painter painter, PictureContext context, int rank, Box cell, String caption) {
    Theme theme = context.theme();
    Mark mark = context.moment().mark(rank);
    double size = Math.min(cell.width(), cell.height());
    double radius = size < 24 ? 0 : Math.min(7, size / 6);
    boolean culprit = mark == Mark.CULPRIT;
    painter.fill(cell, radius, theme.tint(context.hue(rank), theme == Theme.DARK ? 0.34 : 0.24));
    if (culprit) {
      painter.outline(cell, radius, Pen.solid(theme.danger, size < 24 ? 1 : 2.5));
    } else if (context.selection().ranks().contains(rank)) {
      painter.outline(cell, radius, Pen.solid(theme.text, size < 24 ? 1 : 1.5));
    }
    if (culprit && context.selection().ranks().contains(rank) && size >= 24) {
      painter.outline(cell.inset(2.5), radius - 2.5, Pen.solid(theme.text, 1));
    }
    String number = Integer.toString(rank);
    TextStyle type =
        size >= 44
            ? new TextStyle(TextStyle.Face.STRONG, Math.min(22, size / 3))
            : TextStyle.STRONG;
    double glyph = Math.clamp(size * 0.28, 10, 17) * (culprit ? 1.15 : 1);
    double together = type.width(number) + 5 + glyph;
    if (size >= 18
        && type.width("0") * Integer.toString(context.playback().ranks() - 1).length()
                + (size < 44 ? 24 : 32)
            <= cell.width()) {
      boolean captioned = size >= 40 && TextStyle.SMALL.width(caption) + 8 <= cell.width();
      double y = cell.centreY() - (captioned && !caption.isEmpty() ? 7 : 0);
      double x = cell.centreX() - together / 2;
      painter.text(number, x, y, type, theme.text, Align.LEFT);
      Glyphs.paint(painter, mark, x + together - glyph / 2, y, glyph, theme);
      if (captioned) {
        int colour = Theme.mix(theme.text, context.hue(rank), 0.45);
        painter.text(
            caption,
            cell.centreX(),
            y + type.size() / 2 + 9,
            TextStyle.SMALL,
            colour,
            Align.CENTRE);
      }
    } else if (cell.height() >= 28 && TextStyle.SMALL.width(number) + 4 <= cell.width()) {
      painter.text(
          number, cell.centreX(), cell.centreY() - 6, TextStyle.SMALL, theme.text, Align.CENTRE);
      Glyphs.paint(painter, mark, cell.centreX(), cell.centreY() + 7, 9, theme);
    } else {
      Glyphs.paint(painter, mark, cell.centreX(), cell.centreY(), Math.min(12, size * 0.62), theme);
    }
  }
}
