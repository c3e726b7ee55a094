package dev.gridlock.views.picture;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.layout.Mesh;
import dev.gridlock.simulator.report.Report;
import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.views.paint.Align;
import dev.gridlock.views.paint.Box;
import dev.gridlock.views.paint.Painter;
import dev.gridlock.views.paint.Pen;
import dev.gridlock.views.paint.Picture;
import dev.gridlock.views.paint.Sheet;
import dev.gridlock.views.paint.Spot;
import dev.gridlock.views.paint.Target;
import dev.gridlock.views.paint.TextStyle;
import dev.gridlock.views.paint.Theme;
import dev.gridlock.views.paint.Viewport;
import dev.gridlock.views.replay.Difference;
import dev.gridlock.views.replay.Mark;
import dev.gridlock.views.replay.Playback;
import dev.gridlock.views.replay.Seek;
import org.jspecify.annotations.Nullable;

/// Two traces side by side: one rank's calls around the first place where they differ.
public final class ComparisonPicture implements Picture {
  private static final double ROW = 24;
  private static final double HEAD = 82;
  private static final double MARGIN = 12;

  /// A trace under the name that the user knows it by.
  public record Side(String name, Playback playback) {}

  private final PictureContext context;
  private final Theme theme;
  private final Side before;
  private final Side after;
  private final Difference difference;

  private ComparisonPicture(
      PictureContext context, Side before, Side after, Difference difference) {
    this.context = context;
    this.theme = context.theme();
    this.before = before;
    this.after = after;
    this.difference = difference;
  }

  /// `after` is the subject's trace, and `difference` what [Difference#between] the two gave.
  public static Picture of(
      PictureContext context, Side before, Side after, @Nullable Difference difference) {
    if (difference != null) {
      return new ComparisonPicture(context, before, after, difference);
    }
    int shared = Math.min(before.playback().ranks(), after.playback().ranks());
    return context.hint(
        "No difference from " + before.name(),
        (before.playback().ranks() == after.playback().ranks()
                ? "Every rank makes"
                : "The " + Words.count(shared, "rank") + " that both have make")
            + " the same calls, and they end the same way. Change the scenario or its layout, or"
            + " choose another trace to compare with.");
  }

  @Override
  public Sheet sheet() {
    return Sheet.fixed(new Box(0, 0, context.width(), context.height()));
  }

  @Override
  public Target neighbour(int dx, int dy) {
    return new Seek(difference.step());
  }

  @Override
  public void paint(Painter painter, Viewport viewport) {
    String title =
        "First difference: call "
            + Words.number(difference.position() + 1L)
            + " of rank "
            + difference.rank();
    String others =
        Words.number(difference.ranksThatDiffer().size())
            + " of "
            + Words.count(Math.min(before.playback().ranks(), after.playback().ranks()), "rank")
            + " differ";
    double room = context.width() - 2 * MARGIN;
    painter.text(
        TextStyle.TITLE.fit(title, room), MARGIN, 20, TextStyle.TITLE, theme.text, Align.LEFT);
    if (TextStyle.TITLE.width(title) + TextStyle.SMALL.width(others) + 12 < room) {
      painter.text(others, MARGIN + room, 20, TextStyle.SMALL, theme.muted, Align.RIGHT);
    }
    double width = (room - MARGIN) / 2;
    paintSide(painter, before, MARGIN, width, false);
    paintSide(painter, after, 2 * MARGIN + width, width, true);
  }

  private void paintSide(Painter painter, Side side, double x, double width, boolean live) {
    Report report = side.playback().report();
    String verdict = report.verdict() + Labels.blame(report.culprits());
    int colour =
        switch (report.verdict()) {
          case HEALTHY -> theme.success;
          case HANG, FAILURE -> theme.danger;
          case INCONCLUSIVE -> theme.warning;
        };
    Mesh mesh = side.playback().trace().roster().mesh();
    String grid = mesh == null ? "" : ", " + mesh.grid();
    painter.fill(new Box(x, 38, width, 40).snapped(), 6, theme.surface);
    painter.text(
        TextStyle.STRONG.fit(side.name() + grid, width - 16),
        x + 8,
        50,
        TextStyle.STRONG,
        theme.text,
        Align.LEFT);
    painter.text(
        TextStyle.SMALL.fit(verdict, width - 16), x + 8, 66, TextStyle.SMALL, colour, Align.LEFT);
    int rows = (int) Math.max(1, (context.height() - HEAD - 4) / ROW);
    int first = Math.max(0, difference.position() - (rows - 1) / 2);
    for (int row = 0; row < rows; row++) {
      paintCall(
          painter,
          side.playback(),
          first + row,
          new Box(x, HEAD + row * ROW, width, ROW - 2).snapped(),
          live);
    }
  }

  private void paintCall(Painter painter, Playback playback, int position, Box box, boolean live) {
    int rank = difference.rank();
    int call = Difference.call(playback, rank, position);
    if (position == difference.position()) {
      painter.panel(box, 5, theme.tint(theme.accent, 0.16), Pen.solid(theme.accent, 1));
    }
    double x = box.x() + 44;
    double y = box.centreY();
    if (call == Calls.NONE) {
      if (position == 0 || Difference.call(playback, rank, position - 1) != Calls.NONE) {
        Mark mark = Mark.of(playback.trace().roster().state(rank));
        Glyphs.paint(painter, mark, x - 16, y, 10, theme);
        String text = mark == Mark.BLOCKED ? "gets no further" : mark.toString();
        painter.text(text, x, y, TextStyle.BODY, theme.muted, Align.LEFT);
      }
      return;
    }
    Calls calls = playback.trace().calls();
    boolean pending = calls.state(call) == CallState.PENDING;
    int colour =
        pending ? theme.danger : position < difference.position() ? theme.muted : theme.text;
    String text =
        Labels.call(playback, call) + members(playback, call) + (pending ? ", never ends" : "");
    painter.text(Words.number(position + 1L), x - 10, y, TextStyle.SMALL, theme.muted, Align.RIGHT);
    painter.text(
        TextStyle.BODY.fit(text, box.right() - x - 6), x, y, TextStyle.BODY, colour, Align.LEFT);
    if (live) {
      painter.spot(box, (_, _) -> new Spot(text, new Seek(playback.stepOf(call))));
    }
  }

  /// The members may be all that differs.
  private static String members(Playback playback, int call) {
    Calls calls = playback.trace().calls();
    return calls.operation(call).role() == Operation.Role.COLLECTIVE
            && calls.communicator(call) != Communicator.NONE
        ? " (" + Labels.named(playback.trace().communicatorOf(call).members(), 10) + ")"
        : "";
  }
}
