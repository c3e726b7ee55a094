package dev.gridlock.views.picture;

import static java.util.Objects.requireNonNull;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.Signature;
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
import dev.gridlock.views.replay.CallSlots;
import dev.gridlock.views.replay.Clock;
import dev.gridlock.views.replay.Divergence;
import dev.gridlock.views.replay.Mark;
import dev.gridlock.views.replay.Playback;
import dev.gridlock.views.replay.Seek;
import dev.gridlock.views.replay.Selection;
import it.unimi.dsi.fastutil.HashCommon;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// A lane for each rank with its calls from left to right.
public final class TimelinePicture implements Picture {
  private static final double TALLEST_LANE = 64;
  private static final double PINNED_LANE = 26;
  private static final double CLOSE_UP_STEP = 90;
  private static final double WIDEST_STEP = 170;

  /// The share of the width that is left for calls that never end.
  private static final double TAIL = 0.26;

  private final PictureContext context;
  private final Playback playback;
  private final Clock clock;
  private final boolean timed;
  private final double laneHeight;
  private final double unit;
  private final Sheet sheet;
  private final Cache cache;
  private final TimelineOptions options;
  private final LaneOrder order;

  /// The height of the pinned lanes, which lie between the ruler and the sheet.
  private final double band;

  /// Holds the lanes as they were last drawn, for as long as only the point in time changes.
  public static final class Cache {
    private @Nullable Key key;
    private @Nullable LaneRaster lanes;
    private List<Object> orderedFor = List.of();
    private @Nullable LaneOrder order;

    private LaneOrder order(Playback playback, TimelineOptions options) {
      List<Object> inputs =
          List.of(playback, options.folded(), options.communicator(), options.pinned());
      if (order == null || !inputs.equals(orderedFor)) {
        order = new LaneOrder(playback, options);
        orderedFor = inputs;
      }
      return order;
    }
  }

  private record Key(
      Clock clock, LaneOrder order, Selection selection, Theme theme, Viewport viewport) {}

  private TimelinePicture(PictureContext context, TimelineOptions options, Cache cache) {
    this.options = options;
    this.cache = cache;
    this.context = context;
    playback = context.playback();
    Clock times = playback.times();
    order = cache.order(playback, options);
    double room = context.height() - TimeAxis.HEIGHT - Legend.HEIGHT;
    // Where every lane can be read as it is, pinning would only show some twice.
    band =
        order.pinned.isEmpty() || room / order.ranks.size() >= 20
            ? 0
            : Math.floor(Math.min(PINNED_LANE, 0.6 * room / order.pinned.size()))
                    * order.pinned.size()
                + 8;
    timed = options.scale() == TimeScale.TIME && times != null;
    clock = timed ? requireNonNull(times) : playback.steps();
    double gutter =
        Math.rint(
            TextStyle.SMALL.width(Integer.toString(playback.ranks()) + "0")
                    * (options.folded() ? 2 : 1)
                + (options.folded() ? 44 : 34));
    Box window =
        new Box(
                gutter,
                TimeAxis.HEIGHT + band,
                Math.max(20, context.width() - gutter - 8),
                Math.max(20, room - band))
            .snapped();
    laneHeight = Math.min(TALLEST_LANE, window.height() / order.ranks.size());
    boolean stuck = playback.end().places().stream().anyMatch(place -> place.call() != Calls.NONE);
    double tail = stuck ? Math.min(240, TAIL * window.width()) : 0;
    unit = (window.width() - tail) / Math.max(1, clock.length());
    sheet =
        new Sheet(
            window,
            window.width(),
            laneHeight * order.ranks.size(),
            timed ? Math.min(1e9, 1 / unit) : WIDEST_STEP / unit,
            laneHeight >= 15 ? 1 : 20 / laneHeight);
  }

  public static Picture of(PictureContext context, TimeScale scale) {
    return of(context, TimelineOptions.of(scale), new Cache());
  }

  public static Picture of(PictureContext context, TimelineOptions options, Cache cache) {
    return context.playback().lanes().size() == 0
        ? context.hint(
            "No calls were recorded",
            "A timeline needs Flight Recorder dumps, or a log made with NCCL_DEBUG_SUBSYS=COLL.")
        : new TimelinePicture(context, options, cache);
  }

  @Override
  public Sheet sheet() {
    return sheet;
  }

  @Override
  public Box interest() {
    int step = context.moment().step();
    long time = timed ? playback.timeOf(step) : step;
    int row = order.row(context.selection().rank());
    return new Box(
        time * unit, row < 0 ? 0 : row * laneHeight, unit, row < 0 ? sheet.height() : laneHeight);
  }

  @Override
  public @Nullable Box closeUp() {
    Divergence divergence = playback.divergence();
    if (divergence == null) {
      return null;
    }
    int half = (int) Math.max(2, sheet.width() / CLOSE_UP_STEP / 2);
    int first = Math.max(0, divergence.step() - half);
    int last = Math.min(playback.lastStep(), divergence.step() + half);
    double from = unit * (timed ? playback.timeOf(first) : first);
    double to = unit * (timed ? playback.timeOf(last) : divergence.step() + half);
    return new Box(from, 0, Math.max(unit, to - from), sheet.height());
  }

  /// The step or the nanosecond at a point of the view.
  public long timeAt(Viewport viewport, double x) {
    return Math.clamp(Math.round(viewport.sheetX(x) / unit), 0, clock.length());
  }

  /// Up and down change the rank; left and right, the step.
  @Override
  public Target neighbour(int dx, int dy) {
    return dx != 0
        ? new Seek(context.moment().step() + dx)
        : context
            .moment()
            .select(
                order.ranks.get(
                    Math.clamp(
                        order.row(context.selection().rank()) + dy, 0, order.ranks.size() - 1)));
  }

  @Override
  public void paint(Painter painter, Viewport viewport) {
    Box window = area();
    TimeAxis axis = new TimeAxis(context, clock, timed, unit, viewport);
    CallColours colours = new CallColours(context.trace().calls(), context.theme());
    List<Lane> visible = lanes(viewport);
    Key key = new Key(clock, order, context.selection(), context.theme(), viewport);
    LaneRaster lanes =
        cache.lanes != null && key.equals(cache.key) ? cache.lanes : draw(visible, axis, colours);
    cache.key = key;
    cache.lanes = lanes;
    painter.clipped(
        new Box(0, window.y(), context.width(), window.height()),
        () -> {
          lanes.paint(painter);
          painter.clipped(
              window, () -> StaleMarks.paint(painter, context, call -> box(call, axis, viewport)));
          new LaneMargin(context, viewport, laneHeight, order, window).paint(painter, visible);
        });
    axis.paintRuler(painter);
    axis.paintCursors(
        painter,
        visible.isEmpty() ? window.y() : Math.min(window.bottom(), visible.getLast().bottom()));
    axis.paintRange(painter, options.from(), options.to(), window);
    painter.spot(
        new Box(0, window.y(), window.right(), window.height()),
        (x, y) -> spot(visible, axis, x, y));
    paintLegend(painter, colours);
  }

  /// The pinned lanes and the sheet's.
  private Box area() {
    Box window = sheet.window();
    return new Box(window.x(), window.y() - band, window.width(), window.height() + band);
  }

  /// Where a completed call shows, large enough to be seen.
  private Box box(int call, TimeAxis axis, Viewport viewport) {
    int slot = playback.lanes().slot(call);
    double left = axis.x(clock.start(slot));
    double right = axis.x(Math.min(clock.end(slot), clock.length()));
    double height = laneHeight * viewport.zoomY();
    double middle =
        viewport.y((order.row(context.trace().calls().rank(call)) + 0.5) * laneHeight) - 1;
    return Box.around(
            (left + right) / 2,
            Math.max(viewport.y(0) + 4, middle),
            Math.max(8, right - left),
            Math.max(8, height - 2))
        .snapped();
  }

  private LaneRaster draw(List<Lane> visible, TimeAxis axis, CallColours colours) {
    Box window = sheet.window();
    LaneRaster lanes = new LaneRaster(context, axis, colours, area(), options.communicator());
    visible.forEach(lane -> lanes.add(lane.rank(), lane.top(), lane.bottom()));
    lanes.joinLanes();
    List<Lane> middle =
        visible.stream().filter(lane -> Math.abs(lane.top() - window.centreY()) < 10).toList();
    if (middle.size() > 1
        && middle.getFirst().bottom() - middle.getFirst().top() < LaneRaster.LABELLED_HEIGHT) {
      lanes.labelTogether(middle.stream().mapToInt(Lane::rank).toArray(), (int) window.centreY());
    }
    return lanes;
  }

  /// Where ranks outnumber the rows of pixels, each row shows one of its ranks: a rare culprit if
  /// it has one.
  private List<Lane> lanes(Viewport viewport) {
    Box window = sheet.window();
    double height = laneHeight * viewport.zoomY();
    List<Lane> lanes = new ArrayList<>();
    int pinnedHeight = band == 0 ? 0 : (int) (band - 8) / order.pinned.size();
    for (int row = 0; band > 0 && row < order.pinned.size(); row++) {
      int top = (int) TimeAxis.HEIGHT + row * pinnedHeight;
      lanes.add(new Lane(order.pinned.get(row), top, top + pinnedHeight - 2));
    }
    int[] rare =
        height < 1
            ? Arrays.stream(playback.fewCulprits((int) window.height() / 8))
                .map(order::row)
                .filter(row -> row >= 0)
                .sorted()
                .toArray()
            : new int[0];
    int gap = height >= 12 ? 2 : height >= 5 ? 1 : 0;
    for (int y = (int) window.y(); y < window.bottom(); ) {
      int row = (int) (viewport.sheetY(y + (height < 1 ? 0 : 0.5)) / laneHeight);
      if (row >= order.ranks.size()) {
        break;
      }
      if (height < 1) {
        int end = Math.min(order.ranks.size(), (int) (viewport.sheetY(y + 1) / laneHeight));
        int next = Arrays.binarySearch(rare, row);
        next = next < 0 ? -next - 1 : next;
        // Always taking the first would hide whatever repeats at the same interval.
        int some = row + Math.floorMod(HashCommon.mix(row), Math.max(1, end - row));
        lanes.add(
            new Lane(
                order.ranks.get(next < rare.length && rare[next] < end ? rare[next] : some),
                y,
                ++y));
      } else {
        int top = (int) Math.max(window.y(), Math.rint(viewport.y(row * laneHeight)));
        y = Math.max(y + 1, (int) Math.rint(viewport.y((row + 1) * laneHeight)));
        lanes.add(new Lane(order.ranks.get(row), top, y - gap));
      }
    }
    return lanes;
  }

  private @Nullable Spot spot(List<Lane> visible, TimeAxis axis, double x, double y) {
    Lane lane = visible.stream().filter(one -> y < one.bottom() + 1).findFirst().orElse(null);
    if (lane == null) {
      return null;
    }
    CallSlots lanes = playback.lanes();
    int rank = lane.rank();
    long time = axis.time(x);
    int slot = clock.latest(lanes.first(rank), lanes.end(rank), time);
    if (x < sheet.window().x() && order.alike(rank).size() > 1) {
      return new Spot(
          Words.capitalised(order.alike(rank).named()) + " made the same calls",
          Selection.of(order.alike(rank)));
    }
    if (x < sheet.window().x() || slot < lanes.first(rank)) {
      return context.spot(rank);
    }
    boolean within = time < clock.end(slot) && clock.end(slot) != Clock.NEVER;
    int call = within || playback.stuckCall(rank) < 0 ? lanes.call(slot) : playback.stuckCall(rank);
    return time < clock.end(lanes.slot(call)) && time >= clock.start(lanes.slot(call))
        ? new Spot(CallTip.of(playback, call), Selection.ofCall(context.trace(), call))
        : context.spot(rank);
  }

  private void paintLegend(Painter painter, CallColours colours) {
    Theme theme = context.theme();
    Legend legend = new Legend(painter, context);
    if (playback.divergence() != null) {
      legend.key(
          "first divergence",
          box ->
              painter.polygon(
                  theme.danger,
                  box.x() + 1,
                  box.y() + 3,
                  box.right() - 1,
                  box.y() + 3,
                  box.centreX(),
                  box.bottom() - 2));
    }
    if (!playback.analysis().device().staleReads().isEmpty()) {
      legend.key(
          "unordered put and read", box -> painter.outline(box, 2, Pen.solid(theme.danger, 2)));
    }
    for (Mark mark : List.of(Mark.CULPRIT, Mark.VICTIM)) {
      List<Operation> operations =
          playback.end().places().stream()
              .filter(place -> place.mark() == mark && place.call() != Calls.NONE)
              .map(place -> context.trace().calls().operation(place.call()))
              .distinct()
              .toList();
      if (!operations.isEmpty()) {
        legend.swatch(
            mark == Mark.CULPRIT ? theme.danger : colours.stuck(mark),
            (mark == Mark.CULPRIT ? "at fault" : "waiting")
                + (operations.size() == 1 ? " in " + operations.getFirst() : ""));
      }
    }
    Set<CallColours.Family> families = EnumSet.noneOf(CallColours.Family.class);
    for (Signature signature : context.trace().calls().signatures().values()) {
      families.add(CallColours.Family.of(signature.operation()));
    }
    families.forEach(family -> legend.swatch(family.colour(theme), family.label));
  }
}
