package dev.gridlock.views;

import dev.gridlock.simulator.analysis.Analysis;
import dev.gridlock.simulator.report.Report;
import dev.gridlock.views.paint.Box;
import dev.gridlock.views.paint.Picture;
import dev.gridlock.views.paint.SvgPainter;
import dev.gridlock.views.paint.Theme;
import dev.gridlock.views.paint.Viewport;
import dev.gridlock.views.picture.GridPicture;
import dev.gridlock.views.picture.NodesPicture;
import dev.gridlock.views.picture.PictureContext;
import dev.gridlock.views.picture.TeamSlotsPicture;
import dev.gridlock.views.picture.TimeScale;
import dev.gridlock.views.picture.TimelinePicture;
import dev.gridlock.views.picture.WaitGraphPicture;
import dev.gridlock.views.replay.Moment;
import dev.gridlock.views.replay.Playback;
import dev.gridlock.views.replay.Selection;
import java.util.function.Function;

/// The pictures of a trace as `svg` elements for a web page. Each stands alone, escapes the user's
/// text, and is as large as its pixels need, however many ranks there are. Nothing here loads
/// JavaFX.
public final class Svg {
  private final Moment end;
  private final Theme theme;

  /// The report may say more than the analysis alone, as a diagnosis does.
  public Svg(Analysis analysis, Report report, Theme theme) {
    this.end = new Playback(analysis, report).end();
    this.theme = theme;
  }

  /// This and the next two take no more of the room than they need.
  public String grid(int width, int height) {
    return fitted("Process grid", context -> GridPicture.of(context, null), width, height);
  }

  /// As many hosts as fit, those with a culprit first.
  public String nodes(int width, int height) {
    return fitted("Nodes", NodesPicture::of, width, height);
  }

  public String waitGraph(int width, int height) {
    return fitted("Wait-for graph", WaitGraphPicture::of, width, height);
  }

  private String fitted(
      String title, Function<PictureContext, Picture> source, int width, int height) {
    Box needed = source.apply(context(width, height)).naturalSize();
    int wide = needed == null ? width : (int) Math.ceil(needed.width());
    int high = needed == null ? Math.min(height, 160) : (int) Math.ceil(needed.height());
    return of(title, source.apply(context(wide, high)), wide, high, theme);
  }

  public String timeline(int width, int height) {
    return of(
        "Timeline",
        TimelinePicture.of(context(width, height), TimeScale.STEPS),
        width,
        height,
        theme);
  }

  public String teamSlots(int width, int height) {
    return of("Team slots", TeamSlotsPicture.of(context(width, height)), width, height, theme);
  }

  /// Any picture that was laid out for this size.
  public static String of(String title, Picture picture, int width, int height, Theme theme) {
    SvgPainter painter = new SvgPainter(title, width, height);
    painter.fill(new Box(0, 0, width, height), 0, theme.background);
    picture.paint(painter, Viewport.of(picture.sheet()));
    return painter.finish();
  }

  private PictureContext context(int width, int height) {
    return new PictureContext(end, Selection.NONE, theme, width, height);
  }
}
