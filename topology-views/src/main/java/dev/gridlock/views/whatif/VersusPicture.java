package dev.gridlock.views.whatif;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.sweep.Outcome;
import dev.gridlock.simulator.traffic.Figures;
import dev.gridlock.simulator.traffic.TimeModel;
import dev.gridlock.views.paint.Align;
import dev.gridlock.views.paint.Box;
import dev.gridlock.views.paint.Painter;
import dev.gridlock.views.paint.Pen;
import dev.gridlock.views.paint.Picture;
import dev.gridlock.views.paint.Sheet;
import dev.gridlock.views.paint.Spot;
import dev.gridlock.views.paint.TextStyle;
import dev.gridlock.views.paint.Theme;
import dev.gridlock.views.paint.Viewport;
import dev.gridlock.views.picture.Glyphs;
import dev.gridlock.views.picture.GridPicture;
import dev.gridlock.views.picture.PictureContext;
import dev.gridlock.views.replay.Mark;
import dev.gridlock.views.replay.Selection;
import java.util.List;
import java.util.function.DoubleFunction;
import java.util.function.ToDoubleFunction;

/// Two layouts side by side: their verdicts, their grids and their figures. The figures stand
/// between the grids in a wide picture, and under them in a tall one.
public final class VersusPicture implements Picture {
  private static final double HEAD = 44;
  private static final double TABLE_WIDTH = 300;
  private static final double SMALLEST_GRID = 150;

  /// Figures closer than this count as equal.
  private static final double TIE = 1.03;

  /// A row of the table. Less is better.
  private record Measure(
      String name, ToDoubleFunction<Figures> value, DoubleFunction<String> text) {
    static Measure bytes(String name, ToDoubleFunction<Figures> value) {
      return new Measure(name, value, bytes -> Words.bytes((long) bytes));
    }
  }

  private static final List<Measure> MEASURES =
      List.of(
          new Measure(
              "estimated time",
              figures -> figures.communicators().isEmpty() ? 0 : figures.seconds(),
              Words::duration),
          Measure.bytes("between nodes", Figures::bytesBetweenNodes),
          Measure.bytes("inside nodes", Figures::bytesInsideNodes),
          Measure.bytes("busiest NIC", Figures::busiestNicBytes),
          new Measure(
              "imbalance",
              figures -> Math.rint(100 * figures.imbalance()),
              share -> (long) share + "%"),
          Measure.bytes("memory per rank", Figures::memoryPerRank),
          new Measure(
              "groups across nodes",
              figures -> figures.communicators().stream().mapToInt(Figures.Span::straddling).sum(),
              count -> Words.number((long) count)));

  private final PictureStyle style;
  private final Theme theme;
  private final List<ComparedLayout> sides;
  private final List<Measure> measures;
  private final List<String> caveat;
  private final Box window;
  private final Box table;
  private final Box card;

  /// `open` is the layout that the other views show.
  public VersusPicture(
      PictureStyle style, TimeModel model, ComparedLayout open, ComparedLayout other) {
    this.style = style;
    theme = style.theme();
    sides = List.of(open, other);
    measures =
        MEASURES.stream()
            .filter(measure -> sides.stream().anyMatch(side -> value(measure, side) > 0))
            .toList();
    caveat = measures.contains(MEASURES.getFirst()) ? style.caveat(model) : List.of();
    window =
        new Box(
            0,
            0,
            style.width(),
            Math.max(20, style.height() - caveat.size() * PictureStyle.LINE - 3));
    int rows = Math.max(2, measures.size());
    if (style.width() >= 700 && style.width() > 1.9 * style.height()) {
      double height = Math.max(window.height() - 4, Math.max(HEAD + 84, rows * 17));
      card = new Box(PictureStyle.MARGIN, 4, Math.floor((style.room() - TABLE_WIDTH) / 2), height);
      table =
          Box.around(
              style.width() / 2, card.centreY(), TABLE_WIDTH - 20, Math.min(height, rows * 26));
    } else {
      double height = rows * (style.height() < 520 ? 18 : 26);
      card =
          new Box(
              PictureStyle.MARGIN,
              4,
              Math.floor((style.room() - PictureStyle.MARGIN) / 2),
              Math.max(HEAD + SMALLEST_GRID, Math.floor(window.height() - height - 12)));
      double width = Math.min(style.room(), 520);
      table = new Box((style.width() - width) / 2, card.bottom() + 4, width, height);
    }
  }

  @Override
  public Sheet sheet() {
    return new Sheet(window, window.width(), Math.max(card.bottom(), table.bottom()), 1, 1);
  }

  @Override
  public void paint(Painter painter, Viewport viewport) {
    Box left = viewport.shown(card).snapped();
    Box right =
        new Box(Math.rint(style.width()) - left.right(), left.y(), left.width(), left.height());
    painter.clipped(
        window,
        () -> {
          paintSide(painter, sides.getFirst(), left, true);
          paintSide(painter, sides.getLast(), right, false);
          paintTable(painter, viewport.shown(table));
        });
    style.note(painter, caveat, window.bottom());
  }

  /// Not a number for a layout that hangs, whose figures compare with nothing.
  private static double value(Measure measure, ComparedLayout side) {
    return side.outcome().hasFigures()
        ? measure.value().applyAsDouble(side.outcome().figures())
        : Double.NaN;
  }

  private void paintSide(Painter painter, ComparedLayout side, Box box, boolean open) {
    Outcome outcome = side.outcome();
    Mark mark = LayoutRating.of(outcome).mark;
    Box head = new Box(box.x(), box.y(), box.width(), HEAD - 4);
    painter.fill(head, 6, theme.tint(mark.colour(theme), 0.12));
    if (open) {
      painter.outline(head, 6, Pen.solid(theme.muted, 1));
    }
    double room = box.width() - 16;
    String title = outcome.layout().toString();
    title =
        TextStyle.STRONG.width(title) <= room
            ? title
            : TextStyle.STRONG.fit(
                outcome.layout().grid() + ", " + outcome.layout().gpusPerNode() + " per node",
                room);
    String verdict = LayoutRating.describe(outcome);
    painter.text(title, box.x() + 8, box.y() + 12, TextStyle.STRONG, theme.text, Align.LEFT);
    Glyphs.paint(painter, mark, box.x() + 14, box.y() + 28, 10, theme);
    painter.text(
        TextStyle.SMALL.fit(verdict, room - 16),
        box.x() + 24,
        box.y() + 28,
        TextStyle.SMALL,
        mark.colour(theme),
        Align.LEFT);
    // A grid needs more room than a pane may have, so a small one is drawn reduced.
    double scale = Math.clamp(Math.min(box.width() / 260, (box.height() - HEAD) / 170), 0.6, 1);
    Picture grid =
        GridPicture.of(
            new PictureContext(
                side.playback().end(),
                Selection.NONE,
                theme,
                box.width() / scale,
                (box.height() - HEAD) / scale),
            null);
    painter.scaled(
        scale, box.x(), box.y() + HEAD, () -> grid.paint(painter, Viewport.of(grid.sheet())));
    String tip =
        outcome.layout()
            + "\n"
            + verdict
            + (open ? "\nThis layout is open" : "\nClick or Enter opens it");
    painter.spot(box, (_, _) -> new Spot(tip, new OpenLayout(outcome.layout())));
  }

  private void paintTable(Painter painter, Box box) {
    if (measures.isEmpty()) {
      boolean finishes = sides.stream().anyMatch(side -> side.outcome().hasFigures());
      String text =
          finishes
              ? "No data moves, so there are no figures."
              : "Neither finishes, so there are no figures.";
      painter.text(
          TextStyle.BODY.fit(text, box.width()),
          box.centreX(),
          box.centreY(),
          TextStyle.BODY,
          theme.muted,
          Align.CENTRE);
    }
    for (int row = 0; row < measures.size(); row++) {
      Measure measure = measures.get(row);
      double height = box.height() / measures.size();
      Box line = new Box(box.x(), box.y() + row * height, box.width(), height).snapped();
      if (row % 2 == 0) {
        painter.fill(line, 4, theme.surface);
      }
      String name = TextStyle.SMALL.fit(measure.name(), line.width() - 140);
      painter.text(
          name, line.centreX(), line.centreY(), TextStyle.SMALL, theme.muted, Align.CENTRE);
      double left = value(measure, sides.getFirst());
      double right = value(measure, sides.getLast());
      paintValue(painter, measure, left, right, line.x() + 8, line.centreY(), Align.LEFT);
      paintValue(painter, measure, right, left, line.right() - 8, line.centreY(), Align.RIGHT);
    }
  }

  private void paintValue(
      Painter painter,
      Measure measure,
      double value,
      double rival,
      double x,
      double y,
      Align align) {
    boolean none = Double.isNaN(value);
    painter.text(
        none ? "–" : measure.text().apply(value),
        x,
        y,
        value * TIE < rival ? TextStyle.STRONG : TextStyle.BODY,
        none ? theme.muted : value * TIE < rival ? theme.success : theme.text,
        align);
  }
}
