package dev.gridlock.simulator.profile;

import static java.util.Objects.requireNonNull;

import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.timeline.Profile;
import dev.gridlock.simulator.timeline.Timeline;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Operation;
import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/// For each match: who arrived last, who waited for that, and how long the data then took to move.
final class Arrivals {
  /// A call seems to end before its last member arrives by this much if clocks are slightly off.
  private static final long CLOCK_SLACK = 20_000;

  private final Matching matching;
  private final Calls calls;
  private final @Nullable Timeline[] timelines;
  private final int[] entries;
  private final int[] lastCalls;
  private final long[] transfers;
  private final BitSet waits = new BitSet();

  /// `strict` allows nothing for clocks, and so can never put waits in a circle.
  Arrivals(Profile profile, boolean strict) {
    matching = profile.matching();
    calls = profile.trace().calls();
    timelines = new Timeline[calls.size()];
    entries = new int[calls.size()];
    lastCalls = new int[matching.matches()];
    transfers = new long[matching.matches()];
    profile.windows().forEach(window -> window.forEach(this::index));
    for (int match = 0; match < matching.matches(); match++) {
      lastCalls[match] = findLast(match);
      for (int call = matching.first(match);
          isComplete(match) && call != Calls.NONE;
          call = matching.next(call)) {
        long slack = strict ? 0 : Math.max(CLOCK_SLACK, (end(call) - start(call)) / 10);
        waits.set(call, end(call) + slack >= lastArrival(match) && !isBuffered(match, call));
      }
    }
    Arrays.setAll(transfers, this::findTransfer);
  }

  private void index(Timeline timeline) {
    for (int entry = 0; entry < timeline.size(); entry++) {
      for (int call : timeline.calls(entry)) {
        timelines[call] = timeline;
        entries[call] = entry;
      }
    }
  }

  private int findLast(int match) {
    if (matching.size(match) < 2 || matching.size(match) != matching.quorum(match)) {
      return Calls.NONE;
    }
    int last = matching.first(match);
    for (int call = last; call != Calls.NONE; call = matching.next(call)) {
      if (timelines[call] == null
          || (matching.isCollective(match) && calls.operation(call) != calls.operation(last))) {
        return Calls.NONE;
      }
      last = start(call) > start(last) ? call : last;
    }
    return last;
  }

  /// A batch of messages ends with its last one, so it only tells what followed all its arrivals.
  private long findTransfer(int match) {
    long least = Long.MAX_VALUE;
    for (int call = matching.first(match); call != Calls.NONE; call = matching.next(call)) {
      if (waits(call)) {
        least = Math.min(least, end(call) - start(awaited(timeline(call), entry(call))));
      }
    }
    return least == Long.MAX_VALUE ? 0 : Math.max(0, least);
  }

  /// Whether it is a send that returned long before its data had arrived.
  private boolean isBuffered(int match, int call) {
    return calls.operation(call) == Operation.SEND
        && call == lastCalls[match]
        && 2 * (end(call) - start(call)) < end(partner(match, call)) - start(call);
  }

  /// The other end of a message.
  int partner(int match, int call) {
    return call == matching.first(match) ? matching.next(call) : matching.first(match);
  }

  /// Whether every member recorded it.
  boolean isComplete(int match) {
    return match != Matching.NONE && lastCalls[match] != Calls.NONE;
  }

  boolean isMatched(int call) {
    return isComplete(matching.matchOf(call));
  }

  /// Whether it lasted until all members had arrived. A buffered send does not.
  boolean waits(int call) {
    return waits.get(call);
  }

  /// The call whose arrival an entry waited for longest, or [Calls#NONE] if it waited for none.
  int awaited(Timeline timeline, int entry) {
    int last = Calls.NONE;
    for (int call : timeline.calls(entry)) {
      if (waits(call)) {
        int other = lastCalls[matching.matchOf(call)];
        last = last == Calls.NONE || start(other) > start(last) ? other : last;
      }
    }
    return last;
  }

  /// When an entry's calls stopped waiting for their peers.
  long waitEnd(Timeline timeline, int entry) {
    int last = awaited(timeline, entry);
    long start = timeline.start(entry);
    return last == Calls.NONE ? start : Math.max(start, Math.min(start(last), timeline.end(entry)));
  }

  int lastCall(int match) {
    return lastCalls[match];
  }

  long lastArrival(int match) {
    return start(lastCalls[match]);
  }

  /// From the last arrival until the first member was done.
  long transfer(int match) {
    return transfers[match];
  }

  Timeline timeline(int call) {
    return requireNonNull(timelines[call]);
  }

  int entry(int call) {
    return entries[call];
  }

  long start(int call) {
    return timeline(call).start(entries[call]);
  }

  long end(int call) {
    return timeline(call).end(entries[call]);
  }
}
