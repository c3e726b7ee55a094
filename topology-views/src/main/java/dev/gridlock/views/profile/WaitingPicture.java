package dev.gridlock.views.profile;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.layout.Mesh;
import dev.gridlock.simulator.layout.Order;
import dev.gridlock.simulator.profile.ProfileReport;
import dev.gridlock.simulator.profile.RankTimes;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Roster;
import dev.gridlock.views.paint.Align;
import dev.gridlock.views.paint.Box;
import dev.gridlock.views.paint.Painter;
import dev.gridlock.views.paint.Picture;
import dev.gridlock.views.paint.Raster;
import dev.gridlock.views.paint.Sheet;
import dev.gridlock.views.paint.Spot;
import dev.gridlock.views.paint.TextStyle;
import dev.gridlock.views.paint.Theme;
import dev.gridlock.views.paint.Viewport;
import dev.gridlock.views.picture.Legend;
import dev.gridlock.views.whatif.PictureStyle;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// The process grid, with each rank coloured by the waiting that it causes. The grid's last axis
/// runs across; where the grid is very long, its rows are set side by side.
public final class WaitingPicture implements Picture {
  private static final double WIDEST = 120;
  private static final double TALLEST = 56;

  private final ProfileReport report;
  private final PictureStyle style;
  private final Roster roster;
  private final Map<Integer, RankTimes> times = new HashMap<>();
  private final Box window;
  private final int across;
  private final int columns;
  private final double width;
  private final double height;

  /// The waiting that gets the full colour. A balanced job stays pale.
  private final double most;

  public WaitingPicture(ProfileReport report, Roster roster, PictureStyle style) {
    this.report = report;
    this.roster = roster;
    this.style = style;
    report.ranks().forEach(rank -> times.put(rank.rank(), rank));
    window =
        new Box(
            12,
            RankRows.TOP,
            Math.max(20, style.width() - 24),
            Math.max(10, style.height() - RankRows.TOP - Legend.HEIGHT));
    Mesh mesh = roster.mesh();
    int ranks = Math.max(1, roster.size());
    across =
        mesh == null
            ? 1
            : mesh.grid().size(mesh.order() == Order.ROW ? mesh.grid().axes().size() - 1 : 0);
    int square = (int) Math.ceil(Math.sqrt(ranks * window.width() / window.height() / 2));
    boolean fits = mesh != null && ranks / across * 18 <= window.height();
    columns = fits ? across : Math.min(ranks, across * Math.ceilDiv(square, across));
    width = Math.min(WIDEST, window.width() / columns);
    height = Math.min(TALLEST, window.height() / Math.ceilDiv(ranks, columns));
    most =
        Math.max(
            0.25 * report.stepSeconds() + 1e-9,
            report.ranks().stream().mapToDouble(RankTimes::waitingCaused).max().orElse(0));
  }

  @Override
  public Sheet sheet() {
    double zoom = Math.max(WIDEST / width, TALLEST / height) / 1.5;
    return new Sheet(
        window, width * columns, height * Math.ceilDiv(roster.size(), columns), zoom, zoom);
  }

  @Override
  public void paint(Painter painter, Viewport viewport) {
    Theme theme = style.theme();
    Mesh mesh = roster.mesh();
    String title =
        "Waiting caused in " + report.unit() + (mesh == null ? "" : ", on the grid " + mesh.grid());
    painter.text(
        TextStyle.STRONG.fit(title, window.width()),
        12,
        13,
        TextStyle.STRONG,
        theme.text,
        Align.LEFT);
    Raster raster = new Raster(window, theme.background);
    List<Runnable> labels = new ArrayList<>();
    int first = columns * Math.max(0, (int) (viewport.sheetY(window.y()) / height));
    int end =
        (int)
            Math.min(
                roster.size(),
                (Math.floor(viewport.sheetY(window.bottom()) / height) + 1) * columns);
    // The hottest come last, so that they show where ranks share a pixel.
    for (int rank :
        IntStream.range(first, end)
            .boxed()
            .sorted(Comparator.comparingDouble(this::caused))
            .toList()) {
      Box whole =
          viewport.shown(
              new Box(
                  rank % columns * width, Math.floorDiv(rank, columns) * height, width, height));
      Box cell = whole.inset(Math.min(whole.width(), whole.height()) >= 8 ? 1.5 : 0).snapped();
      raster.fill(
          (int) cell.x(),
          (int) cell.y(),
          (int) Math.max(cell.x() + 1, cell.right()),
          (int) Math.max(cell.y() + 1, cell.bottom()),
          times.containsKey(rank) ? colour(caused(rank) / most) : theme.surface);
      if (cell.height() >= 13
          && cell.width() >= TextStyle.STRONG.width(Integer.toString(rank)) + 4) {
        labels.add(() -> label(painter, rank, cell));
      }
    }
    painter.raster(raster);
    painter.clipped(window, () -> labels.forEach(Runnable::run));
    Legend legend = new Legend(painter, theme, style.width(), style.height());
    legend.scale(
        "none",
        48,
        Words.duration(most) + ", summed over all ranks",
        box -> {
          for (int step = 0; step < 8; step++) {
            painter.fill(
                new Box(box.x() + 6 * step, box.y(), 6, box.height()), 0, colour(step / 7.0));
          }
        });
    if (times.size() < roster.size()) {
      legend.swatch(theme.surface, "not recorded");
    }
    painter.spot(window, (x, y) -> spot(viewport, x, y));
  }

  private double caused(int rank) {
    RankTimes own = times.get(rank);
    return own == null ? 0 : own.waitingCaused();
  }

  private int colour(double share) {
    Theme theme = style.theme();
    return Theme.mix(theme.tint(theme.muted, 0.18), theme.tint(theme.danger, 0.7), share);
  }

  private void label(Painter painter, int rank, Box cell) {
    Theme theme = style.theme();
    String amount = Words.duration(caused(rank));
    boolean both =
        caused(rank) >= 0.01 * most
            && cell.height() >= 32
            && TextStyle.SMALL.width(amount) + 4 <= cell.width();
    painter.text(
        Integer.toString(rank),
        cell.centreX(),
        cell.centreY() - (both ? 7 : 0),
        TextStyle.STRONG,
        times.containsKey(rank) ? theme.text : theme.border,
        Align.CENTRE);
    if (both) {
      painter.text(
          amount, cell.centreX(), cell.centreY() + 8, TextStyle.SMALL, theme.text, Align.CENTRE);
    }
  }

  private @Nullable Spot spot(Viewport viewport, double x, double y) {
    int row = (int) (viewport.sheetY(y) / height);
    int column = (int) (viewport.sheetX(x) / width);
    RankTimes own = column < columns ? times.get(row * columns + column) : null;
    if (own == null) {
      return null;
    }
    String host =
        roster.hostsOf(RankList.of(own.rank())).stream()
            .map(name -> "\non " + name)
            .collect(Collectors.joining());
    return new Spot(RankRows.tip(report, own) + host, RankRows.Inert.NOTHING);
  }
}
