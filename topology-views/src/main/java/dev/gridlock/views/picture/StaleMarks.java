package dev.gridlock.views.picture;

import dev.gridlock.simulator.ordering.StaleRead;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.views.paint.Align;
import dev.gridlock.views.paint.Box;
import dev.gridlock.views.paint.Painter;
import dev.gridlock.views.paint.Pen;
import dev.gridlock.views.paint.TextStyle;
import dev.gridlock.views.paint.Theme;
import dev.gridlock.views.replay.Playback;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;

/// Marks on the timeline the write and the read of each stale-read finding, and joins them.
final class StaleMarks {
  private static final String LABEL = "not ordered";

  private StaleMarks() {}

  /// `place` gives the box that a call takes on the screen.
  static void paint(Painter painter, PictureContext context, IntFunction<Box> place) {
    Theme theme = context.theme();
    List<StaleRead> stale = context.playback().analysis().device().staleReads();
    for (StaleRead pair : stale) {
      Box write = place.apply(pair.write());
      Box read = place.apply(pair.read());
      double across = read.centreX() - write.centreX();
      double down = read.centreY() - write.centreY();
      // Within one lane the line would hide the calls between the two.
      double fromY = down < 0 ? write.y() : write.bottom();
      double toY = down > 0 ? read.y() : read.bottom();
      double level = down == 0 ? fromY + 4 : (fromY + toY) / 2;
      painter.line(
          Pen.dashed(theme.danger, 1.5),
          write.centreX(),
          fromY,
          write.centreX(),
          level,
          read.centreX(),
          level,
          read.centreX(),
          toY);
      painter.outline(write, 2, Pen.solid(theme.danger, 2));
      painter.outline(read, 2, Pen.solid(theme.danger, 2));
      Box tag =
          Box.around(write.centreX() + across / 2, level, TextStyle.SMALL.width(LABEL) + 12, 16);
      if (pair.equals(stale.getFirst()) && Math.abs(across) > tag.width() + read.width()) {
        painter.fill(tag.snapped(), 8, theme.danger);
        painter.text(LABEL, tag.centreX(), level, TextStyle.SMALL, theme.background, Align.CENTRE);
      }
    }
  }

  /// A line for the call's tip, or nothing.
  static Optional<String> remark(Playback playback, int call) {
    Calls calls = playback.trace().calls();
    return playback.analysis().device().staleReads().stream()
        .filter(pair -> pair.write() == call || pair.read() == call)
        .findFirst()
        .map(
            pair ->
                pair.write() == call
                    ? "not ordered before the read of rank " + calls.rank(pair.read())
                    : "may miss the put of rank " + calls.rank(pair.write()));
  }
}
