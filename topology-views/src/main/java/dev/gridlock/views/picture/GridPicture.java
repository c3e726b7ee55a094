package dev.gridlock.views.picture;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.layout.Grid;
import dev.gridlock.simulator.layout.Mesh;
import dev.gridlock.simulator.layout.Order;
import dev.gridlock.simulator.report.Finding;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Roster;
import dev.gridlock.views.paint.Align;
import dev.gridlock.views.paint.Box;
import dev.gridlock.views.paint.Painter;
import dev.gridlock.views.paint.Pen;
import dev.gridlock.views.paint.Picture;
import dev.gridlock.views.paint.Sheet;
import dev.gridlock.views.paint.Target;
import dev.gridlock.views.paint.TextStyle;
import dev.gridlock.views.paint.Theme;
import dev.gridlock.views.paint.Viewport;
import dev.gridlock.views.replay.Mark;
import dev.gridlock.views.replay.Playback;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// The process grid: a cell for each rank in the colour of its node, so that a row which a node
/// boundary cuts stands out. Where the cells are too small to read, a close-up beside them shows
/// the selected rank with its neighbours.
public final class GridPicture implements Picture {
  private static final double LARGEST_CELL = 84;
  private static final double READABLE_CELL = 22;
  private static final double CLOSE_UP_CELL = 36;

  /// Up to this many ranks, each row gets its name and its number of nodes.
  private static final int FEW_RANKS = 64;

  private final PictureContext context;
  private final Theme theme;
  private final @Nullable Grid grid;
  private final Axes axes;
  private final Geometry plan;

  /// The tiling for a window, and where on the sheet all its cells lie.
  private record Geometry(Box window, Tiling tiling, Box cells) {
    double cellHeight() {
      return cells.height() / tiling.height();
    }
  }

  private GridPicture(PictureContext context, @Nullable Axes chosen) {
    this.context = context;
    theme = context.theme();
    Mesh known = context.trace().roster().mesh();
    Mesh mesh = known == null ? plainRows(context.playback()) : known;
    grid = known == null ? null : known.grid();
    axes = chosen != null && chosen.fits(mesh.grid()) ? chosen : Axes.of(mesh.grid());
    Geometry alone = plan(mesh, context.width());
    double closeUp =
        Math.min(context.width() < 520 ? 3 : 4, Math.max(3, mesh.grid().size(axes.across())))
                * closeUpWidth()
            + 14;
    plan =
        alone.cellHeight() >= READABLE_CELL || context.width() < 2.2 * closeUp
            ? alone
            : plan(mesh, context.width() - closeUp);
  }

  /// Without `axes`, or with some that the mesh lacks, it shows the last two.
  public static Picture of(PictureContext context, @Nullable Axes axes) {
    return context.playback().ranks() == 0
        ? context.hint("No ranks", "The evidence does not say which ranks the job had.")
        : new GridPicture(context, axes);
  }

  /// Stands in for a mesh that is not known: rows of whole hosts where those are alike.
  private static Mesh plainRows(Playback playback) {
    int ranks = playback.ranks();
    int perHost = playback.hosts().size(playback.hosts().of(0));
    int columns = perHost > 1 && perHost < ranks ? perHost : (int) Math.ceil(Math.sqrt(ranks));
    return new Mesh(Grid.of(Math.ceilDiv(ranks, columns), columns), Order.ROW);
  }

  private Geometry plan(Mesh mesh, double room) {
    Box window = new Box(0, 0, room, Math.max(60, context.height() - Legend.HEIGHT)).snapped();
    double left = grid == null ? 10 : isSmall() ? 56 : 28;
    double right = grid != null && isSmall() ? 56 : 10;
    Box area = new Box(left, 26, Math.max(20, room - left - right), window.height() - 30);
    Tiling tiling = new Tiling(mesh, axes, context.playback().ranks(), area.width(), area.height());
    double width = area.width() / tiling.width();
    double height = Math.min(LARGEST_CELL, Math.min(width, area.height() / tiling.height()));
    width = Math.min(width, height * Tiling.WIDEST);
    return new Geometry(
        window,
        tiling,
        Box.around(
            area.centreX(), area.centreY(), width * tiling.width(), height * tiling.height()));
  }

  private boolean isSmall() {
    return context.playback().ranks() <= FEW_RANKS;
  }

  private double closeUpWidth() {
    return Math.rint(
        Math.max(
            CLOSE_UP_CELL,
            TextStyle.SMALL.width(Integer.toString(context.playback().ranks())) + 14));
  }

  @Override
  public Sheet sheet() {
    double zoom = 60 / plan.cellHeight();
    return new Sheet(plan.window(), plan.window().width(), plan.window().height(), zoom, zoom);
  }

  @Override
  public Box naturalSize() {
    Box cells = plan.cells();
    double scale = Math.min(1, 52 / plan.cellHeight());
    boolean hasCloseUp = plan.window().width() < context.width() - 1;
    return new Box(
        0,
        0,
        hasCloseUp
            ? context.width()
            : Math.min(context.width(), Math.max(340, cells.width() * scale + 116)),
        Math.min(
            context.height(),
            Math.max(hasCloseUp ? 200 : 0, cells.height() * scale + 34 + Legend.HEIGHT)));
  }

  @Override
  public @Nullable Box interest() {
    int rank = context.selection().rank();
    return rank < 0
        ? null
        : new VisibleCells(context, plan.tiling(), plan.cells(), plan.window()).box(rank);
  }

  @Override
  public Target neighbour(int dx, int dy) {
    int rank = context.selection().rank();
    return context.moment().select(rank < 0 ? 0 : plan.tiling().neighbour(rank, dx, dy));
  }

  @Override
  public void paint(Painter painter, Viewport viewport) {
    VisibleCells visibleCells =
        new VisibleCells(context, plan.tiling(), viewport.shown(plan.cells()), plan.window());
    painter.clipped(
        plan.window(),
        () -> {
          visibleCells.paint(painter);
          if (grid != null && plan.tiling().isWhole()) {
            paintRulers(painter, visibleCells, grid);
          } else if (grid != null) {
            paintTitles(painter, visibleCells);
          }
        });
    if (plan.window().width() < context.width() - 1) {
      paintCloseUp(painter);
    }
    paintLegend(painter, visibleCells);
  }

  private void paintCloseUp(Painter painter) {
    Tiling tiling = plan.tiling();
    RankList culprits =
        context.playback().report().findings().stream()
            .map(Finding::culprits)
            .findFirst()
            .orElse(RankList.EMPTY);
    int rank =
        context.selection().rank() >= 0
            ? context.selection().rank()
            : culprits.isEmpty() ? 0 : culprits.get(0);
    double width = closeUpWidth();
    double left = plan.window().right() + 7;
    int columns = (int) Math.min(tiling.width(), (context.width() - left - 6) / width);
    int rows =
        (int)
            Math.clamp(
                (plan.window().height() - 28) / CLOSE_UP_CELL,
                1,
                Math.min(12, tiling.tileHeight() > 2 ? tiling.tileHeight() : tiling.height()));
    Box cell = tiling.cell(rank);
    int x = firstShown((int) cell.x(), columns, tiling.tileWidth(), tiling.width());
    int y = firstShown((int) cell.y(), rows, tiling.tileHeight(), tiling.height());
    Box window = new Box(left, 26, columns * width, rows * CLOSE_UP_CELL);
    Box whole =
        new Box(
            left - x * width,
            26 - y * CLOSE_UP_CELL,
            tiling.width() * width,
            tiling.height() * CLOSE_UP_CELL);
    painter.fill(
        new Box(plan.window().right(), 8, 1, plan.window().height() - 12), 0, theme.border);
    painter.text("around rank " + rank, left + 3, 14, TextStyle.SMALL, theme.muted, Align.LEFT);
    new VisibleCells(context, tiling, whole, window).paint(painter);
  }

  /// Centres `shown` cells on one, but keeps to its tile as far as that has the cells.
  private static int firstShown(int cell, int shown, int tile, int all) {
    int start = cell - cell % (tile + 1);
    return Math.min(
        all - shown, Math.clamp(cell - shown / 2, start, start + Math.max(0, tile - shown)));
  }

  /// Names the tiles, as many of them as there is room for.
  private void paintTitles(Painter painter, VisibleCells visibleCells) {
    Tiling tiling = plan.tiling();
    int width = tiling.tileWidth() + 1;
    int height = tiling.tileHeight() + 1;
    int last =
        visibleCells.height < 12 && height * visibleCells.height < 30 ? 1 : visibleCells.bottom;
    for (int y = visibleCells.top / height * height; y < last; y += height) {
      double free = Double.NEGATIVE_INFINITY;
      for (int x = visibleCells.left / width * width; x < visibleCells.right; x += width) {
        Box box = visibleCells.box(x, y);
        int rank = box.x() < free ? -1 : tiling.rank(x, y);
        String title = rank < 0 ? "" : tiling.title(rank);
        double room = Math.min(width * visibleCells.width, plan.window().right() - box.x()) - 4;
        if (TextStyle.SMALL.width(title) > room) {
          // "dp 1, pp 3" becomes "1,3".
          title = title.replaceAll("[^,]*? (\\d+)", "$1");
        }
        if (rank >= 0 && box.x() + TextStyle.SMALL.width(title) < plan.window().right()) {
          if (visibleCells.height < 12 && y > 0) {
            painter.fill(
                new Box(box.x(), box.y() - 14, TextStyle.SMALL.width(title) + 3, 13),
                2,
                theme.background);
          }
          painter.text(title, box.x() + 1, box.y() - 8, TextStyle.SMALL, theme.muted, Align.LEFT);
          free = box.x() + TextStyle.SMALL.width(title) + 4;
        }
      }
    }
  }

  private void paintRulers(Painter painter, VisibleCells visibleCells, Grid shape) {
    String across = axes.labels(shape).get(axes.across()) + " ";
    across =
        TextStyle.SMALL.width(across + visibleCells.right) + 6 <= visibleCells.width ? across : "";
    int columns =
        (int)
            Labels.roundInterval(
                (TextStyle.SMALL.width(across + visibleCells.right) + 6) / visibleCells.width);
    for (int x = Math.ceilDiv(visibleCells.left, columns) * columns;
        x < visibleCells.right;
        x += columns) {
      Box box = visibleCells.box(x, 0);
      painter.text(
          across + x, box.centreX(), box.y() - 11, TextStyle.SMALL, theme.muted, Align.CENTRE);
    }
    String down = axes.labels(shape).get(axes.down()) + " ";
    down = isSmall() && TextStyle.SMALL.width(down + visibleCells.bottom) <= 48 ? down : "";
    int rows = (int) Labels.roundInterval(16 / visibleCells.height);
    for (int y = Math.ceilDiv(visibleCells.top, rows) * rows; y < visibleCells.bottom; y += rows) {
      Box box = visibleCells.box(0, y);
      if (axes.down() != axes.across()) {
        painter.text(
            down + y, box.x() - 5, box.centreY(), TextStyle.SMALL, theme.muted, Align.RIGHT);
      }
      if (isSmall() && plan.tiling().width() > 1) {
        paintSpan(painter, y, visibleCells.whole.right() + 6, box.centreY());
      }
    }
  }

  /// Says on how many nodes a row lies.
  private void paintSpan(Painter painter, int row, double x, double y) {
    Roster roster = context.trace().roster();
    Tiling tiling = plan.tiling();
    int[] hosts =
        IntStream.range(0, tiling.width()).map(at -> roster.host(tiling.rank(at, row))).toArray();
    if (Arrays.stream(hosts).noneMatch(host -> host == Roster.UNKNOWN_HOST)) {
      long nodes = Arrays.stream(hosts).distinct().count();
      int colour = nodes == 1 ? theme.muted : theme.text;
      painter.text(Words.count(nodes, "node"), x, y, TextStyle.SMALL, colour, Align.LEFT);
    }
  }

  private void paintLegend(Painter painter, VisibleCells visibleCells) {
    Legend legend = new Legend(painter, context);
    Set<Mark> marks = EnumSet.noneOf(Mark.class);
    context.moment().places().forEach(place -> marks.add(place.mark()));
    marks.forEach(mark -> legend.mark(mark, mark.toString()));
    if (!context.members().isEmpty()) {
      String name = context.trace().communicators().get(context.selection().communicator()).name();
      legend.key(
          name.length() > 8 ? name : name + " communicator",
          box -> painter.outline(box, 0, Pen.solid(theme.accent, 2)));
    }
    if (visibleCells.hasHues() && context.trace().roster().hosts().size() > 1) {
      legend.swatch(theme.tint(theme.hue(0), 0.42), "a colour per node");
    }
  }
}
