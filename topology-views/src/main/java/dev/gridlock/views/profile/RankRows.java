package dev.gridlock.views.profile;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.profile.ProfileReport;
import dev.gridlock.simulator.profile.RankTimes;
import dev.gridlock.simulator.profile.Span;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.views.paint.Align;
import dev.gridlock.views.paint.Box;
import dev.gridlock.views.paint.Painter;
import dev.gridlock.views.paint.Sheet;
import dev.gridlock.views.paint.Target;
import dev.gridlock.views.paint.TextStyle;
import dev.gridlock.views.paint.Theme;
import dev.gridlock.views.paint.Viewport;
import dev.gridlock.views.picture.Legend;
import dev.gridlock.views.whatif.PictureStyle;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/// What the pictures with a row for each rank share: the rows' places, their names and the colours.
///
/// @param rowHeight before any zoom; below a pixel if there are very many ranks
record RankRows(ProfileReport report, Theme theme, Box window, double rowHeight) {
  static final double TOP = 26;
  private static final double LEFT = 76;
  private static final double TALLEST = 26;
  private static final double LEAST_NAMED = 12;

  static RankRows of(ProfileReport report, PictureStyle style, double right) {
    Box window =
        new Box(
            LEFT,
            TOP,
            Math.max(20, style.width() - LEFT - right),
            Math.max(10, style.height() - TOP - Legend.HEIGHT));
    return new RankRows(
        report,
        style.theme(),
        window,
        Math.min(TALLEST, window.height() / Math.max(1, report.ranks().size())));
  }

  Sheet sheet(double maxZoomX) {
    return new Sheet(
        window, window.width(), rowHeight * report.ranks().size(), maxZoomX, TALLEST / rowHeight);
  }

  int colour(Span.Use use) {
    return switch (use) {
      case COMPUTE -> theme.tint(theme.hue(0), 0.8);
      case TRANSFER -> theme.tint(theme.hue(1), 0.8);
      case WAITING -> theme.tint(theme.warning, 0.55);
      case IDLE -> theme.tint(theme.muted, 0.3);
    };
  }

  /// The rows in view. Where several share a pixel, a culprit comes last, so that it shows.
  int[] visible(Viewport viewport) {
    int first = Math.max(0, row(viewport, window.y()));
    int end = Math.min(report.ranks().size(), row(viewport, window.bottom()) + 1);
    int stride = (int) Math.max(1, 1 / (rowHeight * viewport.zoomY()));
    RankList culprits = report.culprits();
    IntPredicate blamed = row -> culprits.contains(report.ranks().get(row).rank());
    return IntStream.concat(
            IntStream.range(first, end).filter(row -> row % stride == 0 && !blamed.test(row)),
            IntStream.range(first, end).filter(blamed))
        .toArray();
  }

  int row(Viewport viewport, double y) {
    return (int) Math.floor(viewport.sheetY(y) / rowHeight);
  }

  int top(Viewport viewport, int row) {
    return (int) Math.rint(viewport.y(row * rowHeight) + gap(viewport));
  }

  int bottom(Viewport viewport, int row) {
    return Math.max(
        top(viewport, row) + 1, (int) Math.rint(viewport.y((row + 1) * rowHeight) - gap(viewport)));
  }

  double middle(Viewport viewport, int row) {
    return viewport.y((row + 0.5) * rowHeight);
  }

  private double gap(Viewport viewport) {
    return Math.floor(rowHeight * viewport.zoomY() / 8);
  }

  boolean hasRoomForText(Viewport viewport) {
    return rowHeight * viewport.zoomY() >= LEAST_NAMED;
  }

  /// Names as many rows as there is room for, culprits first.
  void paintNames(Painter painter, Viewport viewport) {
    RankList culprits = report.culprits();
    List<Double> taken = new ArrayList<>();
    int[] rows = visible(viewport);
    for (boolean blamed : List.of(true, false)) {
      for (int row : rows) {
        int rank = report.ranks().get(row).rank();
        double y = middle(viewport, row);
        boolean fits =
            y >= window.y()
                && y <= window.bottom()
                && taken.stream().allMatch(other -> Math.abs(other - y) >= LEAST_NAMED - 0.5);
        if (culprits.contains(rank) == blamed && fits) {
          taken.add(y);
          painter.text(
              "rank " + rank,
              window.x() - 8,
              y,
              blamed ? TextStyle.STRONG : TextStyle.SMALL,
              blamed ? theme.danger : theme.muted,
              Align.RIGHT);
        }
      }
    }
  }

  Legend legend(Painter painter, PictureStyle style) {
    Legend legend = new Legend(painter, theme, style.width(), style.height());
    report.uses().forEach(use -> legend.swatch(colour(use), use.toString()));
    return legend;
  }

  static String tip(ProfileReport report, RankTimes times) {
    return "Rank "
        + times.rank()
        + ", in "
        + report.unit()
        + report.uses().stream()
            .map(use -> "\n" + use + ": " + Words.duration(times.seconds(use)))
            .collect(Collectors.joining())
        + "\nwaiting that it causes: "
        + Words.duration(times.waitingCaused());
  }

  /// What a click on these pictures asks for: nothing.
  enum Inert implements Target {
    NOTHING
  }
}
