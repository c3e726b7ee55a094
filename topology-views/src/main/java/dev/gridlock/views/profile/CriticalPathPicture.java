package dev.gridlock.views.profile;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.profile.ProfileReport;
import dev.gridlock.simulator.profile.Span;
import dev.gridlock.simulator.profile.StepTimeline;
import dev.gridlock.views.paint.Align;
import dev.gridlock.views.paint.Box;
import dev.gridlock.views.paint.Painter;
import dev.gridlock.views.paint.Pen;
import dev.gridlock.views.paint.Picture;
import dev.gridlock.views.paint.Raster;
import dev.gridlock.views.paint.Sheet;
import dev.gridlock.views.paint.Spot;
import dev.gridlock.views.paint.TextStyle;
import dev.gridlock.views.paint.Theme;
import dev.gridlock.views.paint.Viewport;
import dev.gridlock.views.picture.Labels;
import dev.gridlock.views.whatif.PictureStyle;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;

/// One step on every rank, with a line along what its end waited for.
public final class CriticalPathPicture implements Picture {
  /// At the closest zoom, a pixel is this many nanoseconds.
  private static final double FINEST = 1000;

  private final ProfileReport report;
  private final StepTimeline step;
  private final PictureStyle style;
  private final RankRows rows;
  private final double length;
  private final Map<Integer, Integer> rowOfRank = new HashMap<>();

  public CriticalPathPicture(ProfileReport report, PictureStyle style) {
    this.report = report;
    this.style = style;
    step = report.timeline();
    rows = RankRows.of(report, style, 12);
    length = Math.max(1, step.end() - step.start());
    report.ranks().forEach(times -> rowOfRank.put(times.rank(), rowOfRank.size()));
  }

  @Override
  public Sheet sheet() {
    return rows.sheet(Math.min(1e5, length / FINEST / rows.window().width()));
  }

  @Override
  public void paint(Painter painter, Viewport viewport) {
    Box window = rows.window();
    Raster raster = new Raster(window, style.theme().background);
    for (int row : rows.visible(viewport)) {
      for (Span span : spans(row)) {
        raster.fill(
            x(viewport, span.start()),
            rows.top(viewport, row),
            x(viewport, span.end()),
            rows.bottom(viewport, row),
            rows.colour(span.use()));
      }
    }
    painter.raster(raster);
    Pen pen = Pen.solid(style.theme().danger, 2);
    painter.clipped(window, () -> paintPath(painter, viewport, pen));
    paintRuler(painter, viewport);
    rows.paintNames(painter, viewport);
    rows.legend(painter, style)
        .key(
            "critical path",
            box -> painter.line(pen, box.x(), box.centreY(), box.right(), box.centreY()));
    painter.spot(window, (x, y) -> spot(viewport, x, y));
  }

  private List<Span> spans(int row) {
    return step.spans().getOrDefault(report.ranks().get(row).rank(), List.of());
  }

  /// Held to a little beyond the window, so that it cannot overflow.
  private int x(Viewport viewport, long time) {
    Box window = rows.window();
    return (int)
        Math.clamp(
            Math.rint(viewport.x((time - step.start()) / length * window.width())),
            window.x() - 8,
            window.right() + 8);
  }

  private long time(Viewport viewport, double x) {
    return (long) (viewport.sheetX(x) / rows.window().width() * length);
  }

  /// Moves between ranks within one pixel are left out.
  private void paintPath(Painter painter, Viewport viewport, Pen pen) {
    DoubleStream.Builder points = DoubleStream.builder();
    for (Span span : step.criticalPath()) {
      double y = rows.middle(viewport, rowOfRank.getOrDefault(span.rank(), 0));
      if (x(viewport, span.end()) > x(viewport, span.start())) {
        points.add(x(viewport, span.start())).add(y).add(x(viewport, span.end())).add(y);
      }
    }
    double[] line = points.build().toArray();
    if (line.length > 0) {
      painter.line(pen, line);
    }
  }

  private void paintRuler(Painter painter, Viewport viewport) {
    Box window = rows.window();
    Theme theme = style.theme();
    painter.text(
        report.steps() == 0 ? "The run" : "One step",
        12,
        13,
        TextStyle.STRONG,
        theme.text,
        Align.LEFT);
    long interval = Labels.roundInterval(100 * length / window.width() / viewport.zoomX());
    for (long time = Math.ceilDiv(time(viewport, window.x()), interval) * interval;
        time <= time(viewport, window.right());
        time += interval) {
      String label = Labels.duration(time, interval);
      int x = x(viewport, step.start() + time);
      painter.fill(new Box(x, 6, 1, RankRows.TOP - 9), 0, theme.border);
      if (x + 4 + TextStyle.SMALL.width(label) < style.width()) {
        painter.text(label, x + 4, 13, TextStyle.SMALL, theme.muted, Align.LEFT);
      }
    }
  }

  private @Nullable Spot spot(Viewport viewport, double x, double y) {
    int row = rows.row(viewport, y);
    long time = step.start() + time(viewport, x);
    return (row < 0 || row >= report.ranks().size() ? List.<Span>of() : spans(row))
        .stream()
            .filter(span -> span.start() <= time && time < span.end())
            .findFirst()
            .map(
                span ->
                    new Spot(
                        "Rank "
                            + span.rank()
                            + "\n"
                            + span.use()
                            + ": "
                            + Words.duration((span.end() - span.start()) / 1e9),
                        RankRows.Inert.NOTHING))
            .orElse(null);
  }
}
