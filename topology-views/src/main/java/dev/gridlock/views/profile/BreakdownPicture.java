package dev.gridlock.views.profile;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.profile.ProfileReport;
import dev.gridlock.simulator.profile.RankTimes;
import dev.gridlock.simulator.profile.Span;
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
import dev.gridlock.views.whatif.PictureStyle;
import java.util.ArrayList;
import java.util.List;

/// A bar for each rank that shows where its step goes.
public final class BreakdownPicture implements Picture {
  private final ProfileReport report;
  private final PictureStyle style;
  private final RankRows rows;
  private final double longest;

  public BreakdownPicture(ProfileReport report, PictureStyle style) {
    this.report = report;
    this.style = style;
    rows = RankRows.of(report, style, 12);
    longest = Math.max(1e-9, report.ranks().stream().mapToDouble(RankTimes::total).max().orElse(0));
  }

  @Override
  public Sheet sheet() {
    return rows.sheet(1);
  }

  @Override
  public void paint(Painter painter, Viewport viewport) {
    Box window = rows.window();
    Theme theme = style.theme();
    painter.text(
        "Where " + report.unit() + " of " + Words.duration(report.stepSeconds()) + " goes",
        12,
        13,
        TextStyle.STRONG,
        theme.text,
        Align.LEFT);
    Raster raster = new Raster(window, theme.background);
    List<Runnable> labels = new ArrayList<>();
    for (int row : rows.visible(viewport)) {
      double x = window.x();
      for (Span.Use use : report.uses()) {
        double seconds = report.ranks().get(row).seconds(use);
        double width = window.width() * seconds / longest;
        raster.fill(
            (int) Math.rint(x),
            rows.top(viewport, row),
            (int) Math.rint(x + width),
            rows.bottom(viewport, row),
            rows.colour(use));
        String text = Words.duration(seconds);
        double centre = x + width / 2;
        if (rows.hasRoomForText(viewport) && TextStyle.SMALL.width(text) + 6 < width) {
          labels.add(
              () ->
                  painter.text(
                      text,
                      centre,
                      rows.middle(viewport, row),
                      TextStyle.SMALL,
                      theme.text,
                      Align.CENTRE));
        }
        x += width;
      }
    }
    painter.raster(raster);
    painter.clipped(window, () -> labels.forEach(Runnable::run));
    rows.paintNames(painter, viewport);
    rows.legend(painter, style);
    painter.spot(
        window,
        (_, y) -> {
          int row = rows.row(viewport, y);
          return row < 0 || row >= report.ranks().size()
              ? null
              : new Spot(RankRows.tip(report, report.ranks().get(row)), RankRows.Inert.NOTHING);
        });
  }
}
