package dev.gridlock.views.picture;

import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Roster;
import dev.gridlock.views.paint.Box;
import dev.gridlock.views.paint.Painter;
import dev.gridlock.views.paint.Pen;
import dev.gridlock.views.paint.Raster;
import dev.gridlock.views.paint.Theme;
import dev.gridlock.views.replay.Hosts;
import dev.gridlock.views.replay.Mark;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// The cells of a tiling as they appear in a window, and the drawing of those that are in view.
final class VisibleCells {
  private static final double SMALLEST_SHAPE = 14;
  private static final int MOST_SHAPES = 600;
  private static final int MOST_RINGS = 24;

  /// Below this size, a colour for each node is only noise.
  private static final double SMALLEST_HUE = 6;

  /// After this many hosts, both their hues and their stripes repeat.
  private static final int SHADES = 2 * Theme.HUE_COUNT;

  final Box whole;
  final double width;
  final double height;

  // The cells in view, without `right` and `bottom`.
  final int left;
  final int right;
  final int top;
  final int bottom;

  private final PictureContext context;
  private final Theme theme;
  private final Tiling tiling;
  private final Box window;

  /// `whole` is where all the cells lie, most of them perhaps outside the window.
  VisibleCells(PictureContext context, Tiling tiling, Box whole, Box window) {
    this.context = context;
    this.theme = context.theme();
    this.tiling = tiling;
    this.whole = whole;
    this.window = window;
    width = whole.width() / tiling.width();
    height = whole.height() / tiling.height();
    left = Math.max(0, x(window.x() + 0.5));
    right = Math.min(tiling.width(), x(window.right() - 0.5) + 1);
    top = Math.max(0, y(window.y() + 0.5));
    bottom = Math.min(tiling.height(), y(window.bottom() - 0.5) + 1);
  }

  /// Whether the cells are large and few enough to show their marks.
  boolean hasShapes() {
    return height >= SMALLEST_SHAPE && (long) (right - left) * (bottom - top) <= MOST_SHAPES;
  }

  boolean hasHues() {
    return height >= SMALLEST_HUE;
  }

  Box box(int x, int y) {
    return new Box(whole.x() + x * width, whole.y() + y * height, width, height).snapped();
  }

  Box box(int rank) {
    Box cell = tiling.cell(rank);
    return new Box(whole.x() + cell.x() * width, whole.y() + cell.y() * height, width, height);
  }

  void paint(Painter painter) {
    if (hasShapes()) {
      paintShapes(painter);
    } else {
      paintPixels(painter);
    }
    painter.spot(
        window,
        (x, y) -> {
          int rank = tiling.rank(x(x), y(y));
          return rank < 0 ? null : context.spot(rank);
        });
  }

  /// By mark and [#shade], since mixing a colour for each of many cells takes long.
  private int[][] colours() {
    return Stream.of(Mark.values())
        .map(mark -> IntStream.range(-1, SHADES).map(host -> colour(mark, host)).toArray())
        .toArray(int[][]::new);
  }

  private static int shade(int host) {
    return host == Roster.UNKNOWN_HOST ? 0 : 1 + host % SHADES;
  }

  /// The one colour of a rank that has only a few pixels.
  private int colour(Mark mark, int host) {
    return switch (mark) {
      case CULPRIT, DEAD -> theme.danger;
      case VICTIM -> theme.tint(theme.warning, 0.45);
      case UNKNOWN -> theme.tint(theme.muted, 0.15);
      case BLOCKED, RUNNING, FINISHED ->
          hasHues()
              ? theme.tint(theme.hue(host), mark == Mark.BLOCKED ? 0.34 : 0.5)
              : theme.tint(mark.colour(theme), host % 2 == 0 ? 0.34 : 0.42);
    };
  }

  private int x(double pixel) {
    return (int) Math.floor((pixel - whole.x()) / width);
  }

  private int y(double pixel) {
    return (int) Math.floor((pixel - whole.y()) / height);
  }

  private void paintShapes(Painter painter) {
    Hosts hosts = context.playback().hosts();
    RankList members = context.members();
    double gap = height < 20 ? 1 : height < 44 ? 2 : 4;
    for (int y = top; y < bottom; y++) {
      for (int x = left; x < right; x++) {
        int rank = tiling.rank(x, y);
        if (rank >= 0) {
          String host =
              height < 40 || context.trace().roster().host(rank) == Roster.UNKNOWN_HOST
                  ? ""
                  : hosts.name(hosts.of(rank));
          RankCell.paint(painter, context, rank, box(x, y).inset(gap), host);
          if (members.contains(rank)) {
            outline(members, x, y, box(x, y), edge -> painter.fill(edge, 0, theme.accent));
          }
        }
      }
    }
  }

  /// Cells smaller than a pixel are sampled, so that the cost stays that of the pixels.
  @SuppressWarnings("EnumOrdinal") // Only ever held in memory.
  private void paintPixels(Painter painter) {
    Raster raster = new Raster(window, theme.background);
    Roster roster = context.trace().roster();
    RankList members = context.members();
    boolean outlined = members.size() < roster.size();
    List<Box> edges = new ArrayList<>();
    int gap = height >= 5 ? 1 : 0;
    int[][] colours = colours();
    for (int y = top; y < bottom; y++) {
      int y0 = (int) Math.rint(whole.y() + y * height);
      int y1 = (int) Math.rint(whole.y() + (y + 1) * height);
      for (int x = left; x < right && y0 < y1; x++) {
        int x0 = (int) Math.rint(whole.x() + x * width);
        int x1 = (int) Math.rint(whole.x() + (x + 1) * width);
        int rank = x0 < x1 ? tiling.rank(x, y) : -1;
        if (rank >= 0) {
          Mark mark = context.moment().mark(rank);
          raster.fill(
              x0, y0, x1 - gap, y1 - gap, colours[mark.ordinal()][shade(roster.host(rank))]);
          if (height >= 9) {
            stamp(raster, mark, (x0 + x1 - gap) / 2, (y0 + y1 - gap) / 2);
          }
          if (outlined && members.contains(rank)) {
            outline(members, x, y, new Box(x0, y0, x1 - x0, y1 - y0), edges::add);
          }
        }
      }
    }
    for (Box edge : edges) {
      raster.fill(
          (int) edge.x(), (int) edge.y(), (int) edge.right(), (int) edge.bottom(), theme.accent);
    }
    painter.raster(raster);
    for (int rank : context.playback().fewCulprits(MOST_RINGS)) {
      if (context.moment().mark(rank) == Mark.CULPRIT) {
        painter.ring(
            box(rank).centreX(), box(rank).centreY(), width / 2 + 7, Pen.solid(theme.danger, 2));
      }
    }
    if (context.selection().ranks().size() == 1) {
      painter.outline(
          box(context.selection().rank()).inset(-2).snapped(), 0, Pen.solid(theme.text, 1));
    }
  }

  /// A culprit keeps its exclamation mark for as long as there are the pixels for it.
  private void stamp(Raster raster, Mark mark, int x, int y) {
    if (mark == Mark.CULPRIT) {
      raster.fill(x - 1, y - 3, x + 1, y + 1, theme.background);
      raster.fill(x - 1, y + 2, x + 1, y + 4, theme.background);
    }
  }

  /// Passes on those edges of a member's cell behind which there is no other member.
  private void outline(RankList members, int x, int y, Box box, Consumer<Box> edge) {
    Box outer = box.inset(-1);
    double line = height < SMALLEST_HUE ? 1 : 2;
    if (!members.contains(tiling.rank(x - 1, y))) {
      edge.accept(new Box(outer.x(), outer.y(), line, outer.height()));
    }
    if (!members.contains(tiling.rank(x + 1, y))) {
      edge.accept(new Box(outer.right() - line, outer.y(), line, outer.height()));
    }
    if (!members.contains(tiling.rank(x, y - 1))) {
      edge.accept(new Box(outer.x(), outer.y(), outer.width(), line));
    }
    if (!members.contains(tiling.rank(x, y + 1))) {
      edge.accept(new Box(outer.x(), outer.bottom() - line, outer.width(), line));
    }
  }
}
