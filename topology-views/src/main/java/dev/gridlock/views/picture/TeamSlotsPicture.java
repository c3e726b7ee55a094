package dev.gridlock.views.picture;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.teams.TeamExhaustion;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.TeamSlots;
import dev.gridlock.simulator.trace.TeamSlots.Use;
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
import dev.gridlock.views.replay.Selection;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.List;

/// NVSHMEM's team slots from left to right, with a row for each set of PEs that hold the same, and
/// a line where the slots end.
public final class TeamSlotsPicture implements Picture {
  private static final double LINE = 15;
  private static final double ROW = 36;
  private static final double GAP = 6;
  private static final double WIDEST_SLOT = 60;

  private final PictureContext context;
  private final Theme theme;
  private final TeamSlots slots;
  private final List<String> detail;
  private final int shown;
  private final double unit;
  private final Sheet sheet;

  private TeamSlotsPicture(PictureContext context, TeamSlots slots) {
    this.context = context;
    this.theme = context.theme();
    this.slots = slots;
    shown = Math.max(slots.capacity(), slots.needed());
    detail = TextStyle.SMALL.wrap(detail(), context.width() - 24);
    double header = 51 + LINE * detail.size();
    double gutter =
        slots.rows().stream()
                .limit(64)
                .mapToDouble(row -> TextStyle.SMALL.width(label(row)))
                .max()
                .orElse(0)
            + 22;
    Box window =
        new Box(
                gutter,
                header,
                Math.max(20, context.width() - gutter - 14),
                Math.max(20, context.height() - header - Legend.HEIGHT))
            .snapped();
    unit = window.width() / shown;
    sheet = new Sheet(window, window.width(), ROW * slots.rows().size(), WIDEST_SLOT / unit, 1);
  }

  public static Picture of(PictureContext context) {
    TeamSlots slots = context.trace().teamSlots();
    return slots == null
        ? context.hint(
            "No NVSHMEM teams", "This shows the team slots of a scenario that calls nvshmem_init.")
        : new TeamSlotsPicture(context, slots);
  }

  @Override
  public Sheet sheet() {
    return sheet;
  }

  @Override
  public void paint(Painter painter, Viewport viewport) {
    Box window = sheet.window();
    paintHeader(painter);
    paintRuler(painter, viewport);
    int first = (int) (viewport.sheetY(window.y()) / ROW);
    int end = Math.min(slots.rows().size(), (int) (viewport.sheetY(window.bottom()) / ROW) + 1);
    painter.clipped(
        new Box(0, window.y(), context.width(), window.height()),
        () -> {
          for (int row = first; row < end; row++) {
            paintRow(painter, viewport, slots.rows().get(row), viewport.y(row * ROW));
          }
        });
    double limit = Math.rint(viewport.x(slots.capacity() * unit));
    if (slots.shortage() != null && limit >= window.x() && limit <= window.right()) {
      double bottom = Math.min(window.bottom(), viewport.y(end * ROW));
      painter.fill(new Box(limit - 1, window.y() - 6, 2, bottom - window.y() + 6), 0, theme.danger);
    }
    Legend legend = new Legend(painter, context);
    slots.rows().stream()
        .flatMap(row -> row.spans().stream())
        .map(TeamSlots.Span::use)
        .distinct()
        .sorted()
        .forEach(use -> legend.swatch(colour(use), TeamExhaustion.noun(use)));
    if (slots.shortage() != null) {
      legend.key(
          "slots end here",
          box -> painter.fill(Box.around(box.centreX(), box.centreY(), 2, 12), 0, theme.danger));
    }
    legend.swatch(theme.border, "free");
  }

  private void paintHeader(Painter painter) {
    boolean fits = slots.shortage() == null;
    String capacity = Words.count(slots.capacity(), "slot");
    String title =
        fits
            ? Words.number(slots.needed()) + " of " + capacity + " taken"
            : slots.needed() == 0
                ? "All " + capacity + " taken"
                : Words.count(slots.needed(), "slot")
                    + " needed, "
                    + Words.number(slots.capacity())
                    + " available";

    double room = context.width() - 24;
    painter.text(
        TextStyle.TITLE.fit(title, room),
        12,
        16,
        TextStyle.TITLE,
        fits ? theme.text : theme.danger,
        Align.LEFT);
    for (int line = 0; line < detail.size(); line++) {
      painter.text(
          detail.get(line), 12, 34 + line * LINE, TextStyle.SMALL, theme.muted, Align.LEFT);
    }
  }

  private String detail() {
    return ((slots.needed() == 0
                ? ""
                : "NVSHMEM_MAX_TEAMS must be at least " + slots.needed() + ". ")
            + (slots.perTeam() > 1
                ? "With NVLS, a team takes up to " + slots.perTeam() + " slots."
                : ""))
        .strip();
  }

  private void paintRuler(Painter painter, Viewport viewport) {
    Box window = sheet.window();
    int interval = (int) Labels.roundInterval(50 / (unit * viewport.zoomX()));
    int first =
        Math.ceilDiv((int) Math.ceil(viewport.sheetX(window.x()) / unit), interval) * interval;
    for (int slot = first; slot < shown; slot += interval) {
      double x = Math.rint(viewport.x(slot * unit));
      String label = Words.number(slot);
      if (x + 4 + TextStyle.SMALL.width(label) > window.right()) {
        break;
      }
      painter.fill(new Box(x, window.y() - 18, 1, 14), 0, theme.border);
      painter.text(label, x + 4, window.y() - 12, TextStyle.SMALL, theme.muted, Align.LEFT);
    }
  }

  private void paintRow(Painter painter, Viewport viewport, TeamSlots.Row row, double top) {
    Box window = sheet.window();
    double middle = top + (ROW - GAP) / 2;
    painter.text(
        TextStyle.SMALL.fit(label(row), window.x() - 14),
        window.x() - 10,
        middle,
        TextStyle.SMALL,
        theme.text,
        Align.RIGHT);
    painter.fill(box(viewport, 0, slots.capacity(), top), 0, theme.border);
    // A span narrower than a pixel is skipped where its neighbour has taken that pixel.
    double reached = window.x();
    Use before = null;
    for (TeamSlots.Span span : row.spans()) {
      Box box = box(viewport, span.first(), span.end(), top);
      if (box.right() > reached && box.width() > 0) {
        reached = box.right();
        paintSpan(painter, span, box, span.use() == before);
        before = span.use();
      }
    }
    Box beyond = box(viewport, slots.capacity(), shown, top);
    if (beyond.width() > 0) {
      painter.outline(beyond, 0, Pen.dashed(theme.danger, 1));
    }
    painter.spot(
        new Box(0, top, window.right(), ROW - GAP),
        (x, _) ->
            new Spot(
                tip(row, x < window.x() ? -1 : (int) (viewport.sheetX(x) / unit)),
                Selection.of(ranks(row))));
  }

  /// A span is `parted` from the one before it if their colours do not do that.
  private void paintSpan(Painter painter, TeamSlots.Span span, Box box, boolean parted) {
    painter.fill(box, 0, colour(span.use()));
    String text = span.team() + " ×" + span.count();
    if (span.count() == 1 || TextStyle.SMALL.width(text) > box.width() - 6) {
      text = span.team();
    }
    if (box.width() > 5 && parted) {
      painter.fill(new Box(box.x(), box.y(), 1, box.height()), 0, theme.background);
    }
    painter.text(
        TextStyle.SMALL.fit(text, box.width() - 6),
        box.centreX(),
        box.centreY(),
        TextStyle.SMALL,
        theme.text,
        Align.CENTRE);
  }

  /// Cut to the window.
  private Box box(Viewport viewport, int first, int end, double top) {
    Box window = sheet.window();
    double left = Math.clamp(viewport.x(first * unit), window.x(), window.right());
    double right = Math.clamp(viewport.x(end * unit), window.x(), window.right());
    return new Box(left, top, right - left, ROW - GAP).snapped();
  }

  private String tip(TeamSlots.Row row, int slot) {
    String who = Words.capitalised(ranks(row).named());
    if (slot < 0) {
      return who;
    }
    String holder =
        row.spans().stream()
            .filter(span -> slot >= span.first() && slot < span.end())
            .findFirst()
            .map(
                span ->
                    span.use() == Use.BUILT_IN
                        ? "a built-in team"
                        : span.use() == Use.TEAM
                            ? "the team " + span.team()
                            : TeamExhaustion.noun(span.use()) + " of " + span.team())
            .orElse("free");
    return who
        + "\nslot "
        + slot
        + ": "
        + holder
        + (slot < slots.capacity() ? "" : "\nbeyond the last slot");
  }

  private int colour(Use use) {
    return switch (use) {
      case BUILT_IN -> theme.tint(theme.hue(6), 0.7);
      case TEAM -> theme.tint(theme.hue(0), 0.8);
      case DUPLICATE -> theme.tint(theme.hue(0), 0.3);
      case INTERNAL -> theme.tint(theme.hue(1), 0.55);
    };
  }

  private static RankList ranks(TeamSlots.Row row) {
    return RankList.sorted(new IntArrayList(row.ranks()));
  }

  private static String label(TeamSlots.Row row) {
    return Labels.named(ranks(row), 12);
  }
}
