package dev.gridlock.views.replay;

import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.trace.Access;
import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.Trace;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/// The clock of steps for a trace with GPU threads. A rank's threads take its steps in turn, so one
/// thread's wait spans the calls of the others, and a signal waits for nobody.
///
/// Such a trace comes from a scenario, and lists its calls in an order in which they can happen.
final class ThreadStepper {
  private final Calls calls;
  private final Matching matching;
  private final CallSlots lanes;
  private final long[] starts;

  /// By match: the step of the latest call so far that others wait for.
  private final long[] latest;

  private ThreadStepper(Trace trace, Matching matching, CallSlots lanes) {
    this.calls = trace.calls();
    this.matching = matching;
    this.lanes = lanes;
    starts = new long[lanes.size()];
    latest = new long[matching.matches()];
  }

  static Clock clock(Trace trace, Matching matching, CallSlots lanes) {
    return new ThreadStepper(trace, matching, lanes).run(trace.roster().size());
  }

  private Clock run(int ranks) {
    long[] now = new long[ranks];
    // For each rank, the last call of each thread that its host has not caught up with.
    List<Long2IntOpenHashMap> lastCalls =
        Stream.generate(() -> new Long2IntOpenHashMap(1)).limit(ranks).toList();
    for (int call = 0; call < calls.size(); call++) {
      if (calls.state(call) == CallState.PLANNED) {
        continue;
      }
      int rank = calls.rank(call);
      Long2IntOpenHashMap last = lastCalls.get(rank);
      Access access = calls.signature(call).access();
      long thread = -1;
      if (access != null && calls.lane(call) != Calls.HOST) {
        thread = (long) access.block() << 32 | access.thread();
        now[rank] = last.containsKey(thread) ? after(last.get(thread), now[rank]) : now[rank];
      } else {
        for (int earlier : last.values()) {
          now[rank] = after(earlier, now[rank]);
        }
        last.clear();
      }
      last.put(thread, call);
      int match = matching.matchOf(call);
      if (match != Matching.NONE && calls.operation(call) != Operation.WAIT_SIGNAL) {
        latest[match] = Math.max(latest[match], now[rank]);
      }
      starts[lanes.slot(call)] = now[rank]++;
    }
    long[] ends = new long[starts.length];
    Arrays.setAll(ends, slot -> end(lanes.call(slot)));
    return new Clock(starts, ends);
  }

  private long after(int call, long step) {
    return end(call) == Clock.NEVER ? step : Math.max(step, end(call));
  }

  private long end(int call) {
    int match = matching.matchOf(call);
    return calls.state(call) == CallState.PENDING
        ? Clock.NEVER
        : Math.max(starts[lanes.slot(call)], match == Matching.NONE ? 0 : latest[match]) + 1;
  }
}
