package dev.gridlock.views.picture;

import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.trace.Access;
import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Signature;
import dev.gridlock.views.paint.Align;
import dev.gridlock.views.paint.Box;
import dev.gridlock.views.paint.Painter;
import dev.gridlock.views.paint.Raster;
import dev.gridlock.views.paint.TextStyle;
import dev.gridlock.views.paint.Theme;
import dev.gridlock.views.replay.CallSlots;
import dev.gridlock.views.replay.Clock;
import dev.gridlock.views.replay.Mark;
import dev.gridlock.views.replay.Playback;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/// Draws the calls of the timeline's lanes as pixels, and keeps the labels that go on top.
final class LaneRaster {
  static final int LABELLED_HEIGHT = 12;
  private static final int LABELLED_WIDTH = 34;
  private static final int LINKED_HEIGHT = 6;
  private static final int LINKED_WIDTH = 12;
  private static final int MOST_LINKS = 4;

  private record Label(String text, int x, double y, int colour) {}

  /// The rows between which a match's members lie, and the column of the line that joins them.
  private static final class Link {
    final int x;
    int top;
    int bottom;

    Link(int x, int y) {
      this.x = x;
      top = y;
      bottom = y;
    }
  }

  private final PictureContext context;
  private final Playback playback;
  private final CallSlots lanes;
  private final Theme theme;
  private final TimeAxis axis;
  private final Clock clock;
  private final CallColours colours;
  private final Raster raster;
  private final int left;
  private final int right;
  private final int selectedMatch;
  private final int linkColour;
  private final int communicator;
  private final List<Label> labels = new ArrayList<>();
  private final Map<Integer, Link> links = new HashMap<>();
  private final Map<Integer, List<Link>> linksByEnd = new HashMap<>();
  private final Map<Integer, String> waits = new HashMap<>();

  LaneRaster(
      PictureContext context, TimeAxis axis, CallColours colours, Box area, int communicator) {
    this.communicator = communicator;
    this.context = context;
    this.axis = axis;
    this.colours = colours;
    playback = context.playback();
    lanes = playback.lanes();
    theme = context.theme();
    clock = axis.clock();
    raster = new Raster(area, theme.background);
    left = (int) area.x();
    right = (int) area.right();
    int call = context.selection().call();
    selectedMatch = call == Calls.NONE ? Matching.NONE : playback.matching().matchOf(call);
    linkColour = theme.tint(theme.text, 0.7);
  }

  /// Draws a rank's calls between two rows. Calls narrower than a pixel are skipped by search.
  void add(int rank, int top, int bottom) {
    int end = lanes.end(rank);
    int slot =
        Math.max(lanes.first(rank), clock.latest(lanes.first(rank), end, axis.time(left)) - 8);
    int reached = left;
    while (slot < end && axis.x(clock.start(slot)) < right) {
      int from = axis.x(clock.start(slot));
      if (clock.end(slot) != Clock.NEVER) {
        int to = Math.max(from + 1, axis.x(clock.end(slot)));
        // GPU threads take turns, and each covers the waits of the others.
        boolean takesTurn = playback.trace().calls().signature(lanes.call(slot)).access() != null;
        bar(slot, from, to, reached > from + 1 && from > left && !takesTurn, top, bottom);
        reached = Math.max(reached, to);
      } else if (lanes.call(slot) != playback.stuckCall(rank) && playback.stuckCall(rank) < 0) {
        // Still in flight when the trace ended.
        raster.fill(from, top, axis.x(clock.start(slot) + 1) + 1, bottom, theme.border);
      }
      slot++;
      if (slot + 1 < end && axis.x(clock.start(slot + 1)) == from && axis.unit() < 1) {
        slot = Math.max(slot, clock.latest(slot, end, axis.time(from + 1)));
      }
    }
    if (playback.stuckCall(rank) != Calls.NONE) {
      openBar(rank, reached, top, bottom);
    }
  }

  /// Lanes too thin for labels share one wherever all of these ranks make the same call.
  void labelTogether(int[] ranks, int y) {
    for (int x = left; x < right; x += LABELLED_WIDTH) {
      long time = axis.time(x + 1);
      int slot = completedAt(ranks[0], time);
      if (slot >= 0
          && Arrays.stream(ranks).allMatch(rank -> isAlike(slot, completedAt(rank, time)))) {
        long end =
            slot + 1 < lanes.end(ranks[0])
                ? Math.min(clock.end(slot), clock.start(slot + 1))
                : clock.end(slot);
        int to = Math.min(right, axis.x(end));
        int from = Math.max(left, axis.x(clock.start(slot)));
        label(caption(lanes.call(slot), to - from - 8), from, y, y, theme.text);
        x = Math.max(x, to - LABELLED_WIDTH);
      }
    }
  }

  private int completedAt(int rank, long time) {
    int slot = clock.latest(lanes.first(rank), lanes.end(rank), time);
    return slot >= lanes.first(rank) && time < clock.end(slot) && clock.end(slot) != Clock.NEVER
        ? slot
        : -1;
  }

  private boolean isAlike(int slot, int other) {
    Calls calls = playback.trace().calls();
    return other >= 0 && calls.operation(lanes.call(slot)) == calls.operation(lanes.call(other));
  }

  /// "all_reduce on world", or as much of it as fits.
  private String caption(int call, int room) {
    // The threads of a kernel share their rank's lane, so each call says whose it is.
    Signature signature = playback.trace().calls().signature(call);
    Access access = signature.access();
    String thread =
        access != null && access.isInKernel() && signature.operation() != Operation.KERNEL
            ? "b" + access.block() + "t" + access.thread() + " "
            : "";
    String title = thread + playback.title(call);
    String operation = thread + signature.operation();
    if (TextStyle.SMALL.width(title) <= room) {
      return title;
    }
    if (room >= Math.min(38, TextStyle.SMALL.width(operation))) {
      return TextStyle.SMALL.fit(operation, room);
    }
    // "all_reduce" becomes "AR".
    String initials =
        signature
            .operation()
            .toString()
            .replaceAll("([a-z])[a-z]*_?", "$1")
            .toUpperCase(Locale.ROOT);
    return thread.isEmpty() && TextStyle.SMALL.width(initials) <= room + 2 ? initials : "";
  }

  /// Draws the lines that join the members of each match, once all lanes have been added.
  void joinLanes() {
    for (Link link : links.values()) {
      raster.fill(link.x, link.top, link.x + 1, link.bottom, linkColour);
    }
  }

  void paint(Painter painter) {
    painter.raster(raster);
    for (Label label : labels) {
      painter.text(label.text(), label.x(), label.y(), TextStyle.SMALL, label.colour(), Align.LEFT);
    }
  }

  /// A call that overlaps an earlier one of its rank takes the lower half of the lane.
  private void bar(int slot, int from, int to, boolean overlaps, int top, int bottom) {
    int call = lanes.call(slot);
    int width = to - from;
    if (communicator != Communicator.NONE
        && playback.trace().calls().communicator(call) != communicator) {
      raster.fill(from, top, Math.max(from + 1, to - 1), bottom, theme.surface);
      return;
    }
    if (width < 4) {
      raster.fill(from, top, to, bottom, colours.active(call));
      return;
    }
    int upper = overlaps ? (top + bottom) / 2 : top;
    int busy = axis.isTimed() ? from : Math.max(from, axis.x(clock.end(slot) - 1));
    raster.fill(from, upper, busy, bottom, colours.waiting(call));
    raster.fill(busy, upper, to - 1, bottom, colours.active(call));
    Calls calls = playback.trace().calls();
    boolean isWait = calls.operation(call) == Operation.WAIT_SIGNAL;
    int match = playback.matching().matchOf(call);
    int room = Math.min(to, right) - Math.max(from, left) - 8;
    if (bottom - top >= LINKED_HEIGHT
        && (axis.isTimed() ? width : axis.unit()) >= LINKED_WIDTH
        && match != Matching.NONE) {
      // A signal's line stands where it is made, wherever its waits end.
      int lead = isWait ? playback.matching().calls(match)[0] : call;
      int at =
          lead == call || calls.state(lead) != CallState.COMPLETED
              ? to
              : axis.x(clock.end(lanes.slot(lead)));
      room -= Math.max(0, link(match, at, width, (upper + bottom) / 2));
    }
    if (isSelected(call)) {
      frame(from, upper, to - 1, bottom, theme.text);
    }
    int end = lanes.end(playback.trace().calls().rank(call));
    boolean covered = slot + 1 < end && clock.start(slot + 1) < clock.end(slot);
    if (bottom - top >= LABELLED_HEIGHT && !overlaps) {
      int clear =
          covered && (axis.isTimed() || isWait)
              ? axis.x(clock.start(slot + 1)) - Math.max(from, left) - 8
              : room;
      label(caption(call, Math.min(room, clear)), from, top, bottom, theme.text);
    }
  }

  /// Puts a dot on the match's line, and returns how much of the bar's end that takes.
  private int link(int match, int to, int width, int y) {
    Link link = links.get(match);
    if (link == null) {
      // Matches that end together stand side by side where they would otherwise cross.
      List<Link> beside = linksByEnd.computeIfAbsent(to, _ -> new ArrayList<>());
      int seats = Math.clamp(width / LINKED_WIDTH, 1, MOST_LINKS);
      link = new Link(to - 6 - 4 * (beside.size() % seats), y);
      beside.add(link);
      links.put(match, link);
    }
    link.top = Math.min(link.top, y);
    link.bottom = Math.max(link.bottom, y);
    raster.fill(link.x - 1, y - 1, link.x + 2, y + 2, theme.text);
    return to - link.x - 4;
  }

  /// The call that a rank never leaves runs off the edge, fading. Where later calls completed, it
  /// passes under them as a thin line.
  private void openBar(int rank, int reached, int top, int bottom) {
    int call = playback.stuckCall(rank);
    int start = axis.x(clock.start(lanes.slot(call)));
    int from = Math.max(start, reached);
    Mark mark = playback.end().mark(rank);
    int height = bottom - top;
    int colour =
        height < LABELLED_HEIGHT && mark == Mark.CULPRIT ? theme.danger : colours.stuck(mark);
    if (height >= LINKED_HEIGHT) {
      raster.fill(start, bottom - 2, from, bottom, mark.colour(theme));
    }
    int fade = Math.max(from, right - 48);
    raster.fill(from, top, fade, bottom, colour);
    for (int x = fade; x < right; x += 8) {
      raster.fill(x + 3, top, x + 8, bottom, theme.tint(colour, (right - x) / 56.0));
    }
    if (height >= LINKED_HEIGHT && start >= left) {
      raster.fill(from, top, from + 2, bottom, mark.colour(theme));
    }
    if (height >= LINKED_HEIGHT && isSelected(call)) {
      frame(from, top, right + 1, bottom, theme.tint(theme.text, 0.6));
    }
    if (height >= LABELLED_HEIGHT && from < right) {
      double room = right - Math.max(from, left) - 12;
      String whole = playback.describe(call) + waitsFor(call);
      String text = TextStyle.SMALL.width(whole) <= room ? whole : playback.describe(call);
      label(TextStyle.SMALL.fit(text, room), from + 2, top, bottom, theme.text);
    }
  }

  private String waitsFor(int call) {
    if (playback.trace().calls().operation(call).role() != Operation.Role.COLLECTIVE) {
      return "";
    }
    return waits.computeIfAbsent(
        playback.matching().matchOf(call),
        _ -> {
          RankList absent = playback.end().absentFrom(call);
          return absent.isEmpty() ? "" : " · waits for " + Labels.named(absent, 12);
        });
  }

  private boolean isSelected(int call) {
    return call == context.selection().call()
        || (selectedMatch != Matching.NONE && playback.matching().matchOf(call) == selectedMatch);
  }

  private void frame(int x0, int y0, int x1, int y1, int colour) {
    if (y1 - y0 >= LINKED_HEIGHT) {
      raster.fill(x0, y0, x1, y0 + 1, colour);
      raster.fill(x0, y1 - 1, x1, y1, colour);
    }
    raster.fill(x0, y0, x0 + 1, y1, colour);
    raster.fill(x1 - 1, y0, x1, y1, colour);
  }

  private void label(String text, int from, int top, int bottom, int colour) {
    if (!text.isEmpty()) {
      labels.add(new Label(text, Math.max(from, left) + 4, (top + bottom) / 2.0, colour));
    }
  }
}
