package dev.gridlock.views.picture;

import dev.gridlock.simulator.Words;
import dev.gridlock.views.paint.Align;
import dev.gridlock.views.paint.Box;
import dev.gridlock.views.paint.Painter;
import dev.gridlock.views.paint.Spot;
import dev.gridlock.views.paint.TextStyle;
import dev.gridlock.views.paint.Theme;
import dev.gridlock.views.paint.Viewport;
import dev.gridlock.views.replay.Clock;
import dev.gridlock.views.replay.Divergence;
import dev.gridlock.views.replay.Playback;
import dev.gridlock.views.replay.Seek;

/// Turns steps or nanoseconds into pixels and back, and draws the ruler and the playhead.
final class TimeAxis {
  static final double HEIGHT = 24;

  private final PictureContext context;
  private final Clock clock;
  private final boolean timed;
  private final Box window;
  private final double origin;
  private final double unit;
  private final int least;
  private final int most;

  /// `unit` is the width of a step or a nanosecond on the sheet.
  TimeAxis(PictureContext context, Clock clock, boolean timed, double unit, Viewport viewport) {
    this.context = context;
    this.clock = clock;
    this.timed = timed;
    this.window = viewport.window();
    this.origin = viewport.x(0);
    this.unit = unit * viewport.zoomX();
    least = (int) window.x() - 64;
    most = (int) window.right() + 64;
  }

  Clock clock() {
    return clock;
  }

  boolean isTimed() {
    return timed;
  }

  /// The width of a step or a nanosecond.
  double unit() {
    return unit;
  }

  /// Held to a little beyond the window, so that it cannot overflow.
  int x(long time) {
    return Math.max(least, Math.min(most, (int) (origin + time * unit)));
  }

  long time(double x) {
    return (long) Math.floor((x - origin) / unit);
  }

  void paintRuler(Painter painter) {
    Theme theme = context.theme();
    long interval = Labels.roundInterval((timed ? 90 : 46) / unit);
    long last = Math.min(clock.length(), time(window.right()));
    for (long time = Math.ceilDiv(Math.max(0, time(window.x() - 0.5) + 1), interval) * interval;
        time <= last;
        time += interval) {
      String label = timed ? Labels.duration(time, interval) : Words.number(time);
      int x = x(time);
      painter.fill(new Box(x, 6, 1, HEIGHT - 9), 0, theme.border);
      if (x + 4 + TextStyle.SMALL.width(label) < context.width()) {
        painter.text(label, x + 4, 12, TextStyle.SMALL, theme.muted, Align.LEFT);
      }
    }
    painter.text(timed ? "time" : "step", 10, 12, TextStyle.SMALL, theme.muted, Align.LEFT);
    painter.spot(
        new Box(window.x(), 0, window.width(), HEIGHT),
        (x, _) -> new Spot("Go to step " + Words.number(step(x)), new Seek(step(x))));
  }

  /// Marks the present step and the divergence.
  void paintCursors(Painter painter, double bottom) {
    Theme theme = context.theme();
    Divergence divergence = context.playback().divergence();
    if (divergence != null) {
      cursor(painter, position(divergence.step(), 0), bottom, theme.danger);
    }
    if (!context.moment().isEnd()) {
      cursor(painter, position(context.moment().step(), 0.5), bottom, theme.text);
    }
  }

  /// Shades a measured range, and says how long it is.
  void paintRange(Painter painter, long from, long to, Box area) {
    long start = Math.min(from, to);
    long end = Math.max(from, to);
    double left = Math.max(area.x(), x(start));
    double right = Math.min(area.right(), x(end));
    if (start == end || right < left) {
      return;
    }
    Playback playback = context.playback();
    long nanos =
        timed
            ? end - start
            : playback.times() == null
                ? 0
                : playback.timeOf((int) end) - playback.timeOf((int) start);
    String duration = Labels.duration(nanos, nanos / 100);
    String label =
        timed ? duration : Words.count(end - start, "step") + (nanos == 0 ? "" : ", " + duration);
    Theme theme = context.theme();
    painter.fill(
        new Box(left, area.y(), right - left, area.height()),
        0,
        Theme.translucent(theme.accent, 0.2));
    Box tag = Box.around((left + right) / 2, 12, TextStyle.SMALL.width(label) + 14, 18).snapped();
    painter.fill(tag, 9, theme.accent);
    painter.text(label, tag.centreX(), 12, TextStyle.SMALL, theme.background, Align.CENTRE);
  }

  private void cursor(Painter painter, double x, double bottom, int colour) {
    if (x >= window.x() && x <= window.right()) {
      painter.fill(new Box(x - 1, HEIGHT - 2, 1, bottom - HEIGHT + 2), 0, colour);
      painter.polygon(colour, x - 5.5, HEIGHT - 7, x + 4.5, HEIGHT - 7, x - 0.5, HEIGHT);
    }
  }

  private double position(int step, double within) {
    return Math.rint(origin + unit * (timed ? context.playback().timeOf(step) : step + within));
  }

  private int step(double x) {
    Playback playback = context.playback();
    long time = time(x);
    if (!timed) {
      return Math.clamp(time, 0, playback.lastStep());
    }
    int low = 0;
    for (int high = playback.lastStep(); low < high; ) {
      int middle = (low + high + 1) >>> 1;
      if (playback.timeOf(middle) <= time) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }
}
