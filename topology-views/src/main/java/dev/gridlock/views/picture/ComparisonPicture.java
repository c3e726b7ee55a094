package dev.gridlock.views.picture;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.layout.Mesh;
import dev.gridlock.simulator.report.CallDiff;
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
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Two traces side by side: one rank's calls as a diff, from a little before their first
/// difference.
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
    Box window = new Box(0, HEAD, context.width(), Math.max(ROW, context.height() - HEAD));
    return new Sheet(window, window.width(), ROW * (difference.diff().rows().size() + 1), 1, 1);
  }

  @Override
  public Box interest() {
    return new Box(0, ROW * difference.diff().firstDifference(), 1, 3 * ROW);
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
    paintSide(painter, viewport, before, MARGIN, width, false);
    paintSide(painter, viewport, after, 2 * MARGIN + width, width, true);
  }

  private void paintSide(
      Painter painter, Viewport viewport, Side side, double x, double width, boolean live) {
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
    painter.clipped(
        viewport.window(),
        () -> {
          int first = (int) (viewport.top() / ROW);
          for (int row = first;
              row <= difference.diff().rows().size() && viewport.y(row * ROW) < context.height();
              row++) {
            paintRow(
                painter,
                side.playback(),
                row,
                new Box(x, viewport.y(row * ROW), width, ROW - 2).snapped(),
                live);
          }
        });
  }

  private void paintRow(Painter painter, Playback playback, int index, Box box, boolean live) {
    List<CallDiff.Row> rows = difference.diff().rows();
    if (index == rows.size()) {
      paintEnd(painter, playback, box, live);
      return;
    }
    CallDiff.Row row = rows.get(index);
    int call = live ? row.peerCall() : row.call();
    if (row.differs()) {
      painter.fill(box, 5, call == Calls.NONE ? theme.surface : theme.tint(theme.accent, 0.16));
    }
    if (index == difference.diff().firstDifference()) {
      painter.outline(box, 5, Pen.solid(theme.accent, 1));
    }
    if (call != Calls.NONE) {
      paintCall(painter, playback, call, row.differs(), box, live);
    }
  }

  /// How the rank ends, unless it has more calls than the diff holds.
  private void paintEnd(Painter painter, Playback playback, Box box, boolean live) {
    int last = playback.lanes().end(difference.rank()) - 1;
    boolean whole =
        last < playback.lanes().first(difference.rank())
            || difference.diff().rows().stream()
                .anyMatch(
                    row -> (live ? row.peerCall() : row.call()) == playback.lanes().call(last));
    Mark mark = whole ? Mark.of(playback.trace().roster().state(difference.rank())) : Mark.RUNNING;
    String text =
        !whole ? "and further calls" : mark == Mark.BLOCKED ? "gets no further" : mark.toString();
    Glyphs.paint(painter, mark, box.x() + 28, box.centreY(), 10, theme);
    painter.text(text, box.x() + 44, box.centreY(), TextStyle.BODY, theme.muted, Align.LEFT);
  }

  private void paintCall(
      Painter painter, Playback playback, int call, boolean differs, Box box, boolean live) {
    double x = box.x() + 44;
    double y = box.centreY();
    int position = playback.trace().position(call);
    Calls calls = playback.trace().calls();
    boolean pending = calls.state(call) == CallState.PENDING;
    int colour = pending ? theme.danger : differs ? theme.text : theme.muted;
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
