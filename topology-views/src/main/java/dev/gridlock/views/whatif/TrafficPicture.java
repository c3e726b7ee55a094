package dev.gridlock.views.whatif;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.report.Verdict;
import dev.gridlock.simulator.traffic.Coverage;
import dev.gridlock.views.paint.Align;
import dev.gridlock.views.paint.Box;
import dev.gridlock.views.paint.Painter;
import dev.gridlock.views.paint.Pen;
import dev.gridlock.views.paint.Picture;
import dev.gridlock.views.paint.Raster;
import dev.gridlock.views.paint.Sheet;
import dev.gridlock.views.paint.Spot;
import dev.gridlock.views.paint.Target;
import dev.gridlock.views.paint.TextStyle;
import dev.gridlock.views.paint.Theme;
import dev.gridlock.views.paint.Viewport;
import dev.gridlock.views.picture.Legend;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Who sends how much to whom: a row for each sender and a column for each receiver.
public final class TrafficPicture implements Picture {
  private static final double LARGEST_CELL = 64;

  private final PictureStyle style;
  private final Theme theme;
  private final TrafficMatrix flows;
  private final @Nullable Cursor cursor;
  private final ColourScale colourScale;
  private final List<String> caption;
  private final Box window;
  private final double cell;

  private TrafficPicture(PictureStyle style, TrafficMatrix flows, @Nullable Cursor cursor) {
    this.style = style;
    this.flows = flows;
    this.cursor = cursor;
    theme = style.theme();
    double most = (double) flows.nonZero.getMax();
    double least = (double) flows.nonZero.getMin();
    colourScale =
        new ColourScale(
            least, most, theme.tint(theme.accent, most < 1.5 * least ? 0.7 : 0.3), theme.accent);
    caption =
        TextStyle.SMALL.wrap(
            (Coverage.uncounted(flows.playback.trace()).isEmpty() ? "" : "At least ")
                + Words.bytes(flows.nonZero.getSum())
                + (flows.playback.report().verdict() == Verdict.HEALTHY
                    ? ""
                    : " in completed calls")
                + ", from row to column"
                + (flows.ranksPerCell == 1 ? "" : "; " + flows.ranksPerCell + " ranks in each"),
            style.room());
    double left =
        PictureStyle.MARGIN + 6 + TextStyle.SMALL.width(Integer.toString(flows.playback.ranks()));
    double top = 22 + caption.size() * PictureStyle.LINE;
    double wide = style.width() - left - 2 * PictureStyle.MARGIN;
    double high = style.height() - top - Legend.HEIGHT - 2;
    double side = Math.floor(Math.clamp(Math.min(wide, high), 20, LARGEST_CELL * flows.cells()));
    window = Box.around(left + wide / 2, top + high / 2, side, side).snapped();
    cell = window.width() / flows.cells();
  }

  public static Picture of(PictureStyle style, TrafficMatrix flows, @Nullable Cursor cursor) {
    if (flows.nonZero.getCount() > 0) {
      return new TrafficPicture(style, flows, cursor);
    }
    if (flows.playback.trace().hasAccesses()) {
      return style.hint(
          "No traffic of a known size", "Puts and signals have no size. The timeline shows them.");
    }
    return style.hint(
        "No data moves between ranks",
        flows.playback.report().verdict() == Verdict.HEALTHY
            ? "No call sends a known number of bytes to another rank."
            : "No transfer of a known size completes before the job stops.");
  }

  @Override
  public Sheet sheet() {
    return new Sheet(
        window, window.width(), window.height(), LARGEST_CELL / cell, LARGEST_CELL / cell);
  }

  @Override
  public @Nullable Box interest() {
    return cursor == null ? null : box(cursor.row(), cursor.column());
  }

  @Override
  public Target neighbour(int dx, int dy) {
    return cursor == null ? new Cursor(0, 0) : cursor.moved(dx, dy, flows.cells(), flows.cells());
  }

  @Override
  public void paint(Painter painter, Viewport viewport) {
    style.note(painter, caption, 4);
    painter.raster(raster(viewport));
    double size = cell * viewport.zoomX();
    boolean lined = size * flows.cells() / Math.max(1, flows.playback.hosts().count()) >= 14;
    painter.clipped(
        window,
        () -> {
          if (size >= 52) {
            paintAmounts(painter, viewport);
          }
          if (lined) {
            paintNodeLines(painter, viewport);
          }
          if (cursor != null) {
            Box box = viewport.shown(box(cursor.row(), cursor.column())).snapped();
            painter.outline(size < 8 ? box.inset(-3) : box, 0, Pen.solid(theme.text, 2));
          }
        });
    paintRulers(painter, viewport, size);
    painter.spot(
        window,
        (x, y) -> {
          Cursor at = new Cursor(index(viewport.sheetY(y)), index(viewport.sheetX(x)));
          return new Spot(Words.capitalised(flows.describe(at)), at);
        });
    Legend legend = style.legend(painter);
    if (cursor != null) {
      legend.note(Words.capitalised(flows.describe(cursor)));
    }
    colourScale.explain(
        painter, legend, Words.bytes(flows.nonZero.getMin()), Words.bytes(flows.nonZero.getMax()));
    if (lined && flows.playback.hosts().count() > 1) {
      legend.key(
          "node boundary",
          box -> painter.fill(new Box(box.x(), box.centreY(), box.width(), 1), 0, theme.muted));
    }
  }

  private Box box(int row, int column) {
    return new Box(column * cell, row * cell, cell, cell);
  }

  private int index(double onSheet) {
    return Math.clamp((long) (onSheet / cell), 0, flows.cells() - 1);
  }

  /// Cells too small to see are drawn in equal blocks, which keeps false patterns away. A block
  /// shows its busiest cell, so that a thin diagonal does not vanish.
  private Raster raster(Viewport viewport) {
    Raster raster = new Raster(window, theme.background);
    double size = cell * viewport.zoomX();
    int block = Integer.highestOneBit(2 * (int) Math.ceil(1.5 / size) - 1);
    int gap = size >= 8 ? 1 : 0;
    int lastRow = index(viewport.sheetY(window.bottom()));
    int firstColumn = index(viewport.sheetX(window.x())) / block * block;
    int lastColumn = index(viewport.sheetX(window.right()));
    for (int row = index(viewport.sheetY(window.y())) / block * block;
        row <= lastRow;
        row += block) {
      for (int column = firstColumn; column <= lastColumn; column += block) {
        long most = busiest(row, column, block);
        raster.fill(
            (int) Math.rint(viewport.x(column * cell)),
            (int) Math.rint(viewport.y(row * cell)),
            (int) Math.rint(viewport.x((column + block) * cell)) - gap,
            (int) Math.rint(viewport.y((row + block) * cell)) - gap,
            most == 0 ? theme.surface : colourScale.colour((double) most));
      }
    }
    return raster;
  }

  private long busiest(int top, int left, int block) {
    long most = 0;
    for (int row = top; row < Math.min(flows.cells(), top + block); row++) {
      for (int column = left; column < Math.min(flows.cells(), left + block); column++) {
        most = Math.max(most, flows.bytes[row][column]);
      }
    }
    return most;
  }

  private void paintAmounts(Painter painter, Viewport viewport) {
    int lastRow = index(viewport.sheetY(window.bottom()));
    int lastColumn = index(viewport.sheetX(window.right()));
    for (int row = index(viewport.sheetY(window.y())); row <= lastRow; row++) {
      for (int column = index(viewport.sheetX(window.x())); column <= lastColumn; column++) {
        long sent = flows.bytes[row][column];
        if (sent > 0) {
          Box box = viewport.shown(box(row, column));
          int fill = colourScale.colour((double) sent);
          int ink =
              Math.abs(green(fill) - green(theme.text))
                      > Math.abs(green(fill) - green(theme.background))
                  ? theme.text
                  : theme.background;
          painter.text(
              Words.bytes(sent), box.centreX(), box.centreY(), TextStyle.SMALL, ink, Align.CENTRE);
        }
      }
    }
  }

  /// Stands in for brightness.
  private static int green(int colour) {
    return colour >> 8 & 0xFF;
  }

  private void paintNodeLines(Painter painter, Viewport viewport) {
    for (int at = 1; at < flows.cells(); at++) {
      if (flows.startsNode(at)) {
        double x = Math.rint(viewport.x(at * cell)) - 1;
        double y = Math.rint(viewport.y(at * cell)) - 1;
        painter.fill(new Box(x, window.y(), 1, window.height()), 0, theme.muted);
        painter.fill(new Box(window.x(), y, window.width(), 1), 0, theme.muted);
      }
    }
  }

  private void paintRulers(Painter painter, Viewport viewport, double size) {
    double widest = TextStyle.SMALL.width(Integer.toString(flows.playback.ranks())) + 5;
    int step = 1;
    while (step * size < Math.max(14, widest)) {
      step *= 2;
    }
    for (int at = 0; at < flows.cells(); at += step) {
      String rank = Integer.toString(at * flows.ranksPerCell);
      double x = viewport.x((at + 0.5) * cell);
      double y = viewport.y((at + 0.5) * cell);
      if (window.contains(x, window.y())) {
        painter.text(rank, x, window.y() - 10, TextStyle.SMALL, theme.muted, Align.CENTRE);
      }
      if (window.contains(window.x(), y)) {
        painter.text(rank, window.x() - 6, y, TextStyle.SMALL, theme.muted, Align.RIGHT);
      }
    }
  }
}
