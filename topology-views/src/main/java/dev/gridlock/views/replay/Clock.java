package dev.gridlock.views.replay;

import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Trace;
import org.jspecify.annotations.Nullable;

/// When each call starts and ends, by slot, counted from 0. Along a rank, starts never decrease.
public final class Clock {
  /// The end of a call that has none.
  public static final long NEVER = Long.MAX_VALUE;

  /// Each slot's start and then its end, which are read together.
  private final long[] spans;

  private final long length;

  Clock(long[] starts, long[] ends) {
    spans = new long[2 * starts.length];
    long latest = 0;
    for (int slot = 0; slot < starts.length; slot++) {
      spans[2 * slot] = starts[slot];
      spans[2 * slot + 1] = ends[slot];
      latest = Math.max(latest, ends[slot] == NEVER ? starts[slot] + 1 : ends[slot]);
    }
    length = latest;
  }

  /// The trace's own times in nanoseconds, or null if it has none. A call without a time takes its
  /// predecessor's.
  static @Nullable Clock recorded(Trace trace, CallSlots lanes) {
    Calls calls = trace.calls();
    long origin = NEVER;
    for (int call = 0; call < calls.size(); call++) {
      origin = calls.start(call) == 0 ? origin : Math.min(origin, calls.start(call));
    }
    if (origin == NEVER) {
      return null;
    }
    long[] starts = new long[lanes.size()];
    long[] ends = new long[lanes.size()];
    for (int rank = 0; rank < trace.roster().size(); rank++) {
      long now = 0;
      for (int slot = lanes.first(rank); slot < lanes.end(rank); slot++) {
        int call = lanes.call(slot);
        now = Math.max(now, calls.start(call) - origin);
        starts[slot] = now;
        ends[slot] =
            calls.state(call) == CallState.PENDING
                ? NEVER
                : Math.max(now, calls.end(call) - origin);
      }
    }
    return new Clock(starts, ends);
  }

  public long start(int slot) {
    return spans[2 * slot];
  }

  public long end(int slot) {
    return spans[2 * slot + 1];
  }

  /// When everything that happens has happened.
  public long length() {
    return length;
  }

  /// The last slot from `from` up to `end` that has started by `time`, or `from - 1`.
  public int latest(int from, int end, long time) {
    int low = from;
    int high = end;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (start(middle) <= time) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low - 1;
  }

  /// The same, found at once if it is the `guess`.
  int latest(int from, int end, long time, int guess) {
    boolean right =
        guess >= from
            && guess < end
            && start(guess) <= time
            && (guess + 1 == end || start(guess + 1) > time);
    return right ? guess : latest(from, end, time);
  }
}
