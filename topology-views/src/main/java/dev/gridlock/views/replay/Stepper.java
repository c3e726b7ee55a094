package dev.gridlock.views.replay;

import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Trace;
import it.unimi.dsi.fastutil.ints.IntArrayFIFOQueue;
import java.util.BitSet;

/// Puts a trace on a clock of steps: a call takes one step once its partners have arrived. That
/// needs no timestamps, which logs often lack and hosts disagree on, and gives every call room.
///
/// It only arranges what the trace says happened. Where a call completed although this order would
/// have it wait, as a buffered send does, the rank that has waited longest goes on.
final class Stepper {
  private final Calls calls;
  private final Matching matching;
  private final CallSlots lanes;
  private final long[] starts;
  private final long[] ends;

  // By rank: its step, its next slot, the first slot it may wait for, and how many it waits for.
  private final int[] now;
  private final int[] next;
  private final int[] unsettled;
  private final int[] awaited;

  // By match: how many calls are still to come, and the step of the latest so far.
  private final int[] expected;
  private final int[] latest;

  private final IntArrayFIFOQueue ready = new IntArrayFIFOQueue();
  private final IntArrayFIFOQueue waiting = new IntArrayFIFOQueue();
  private final BitSet parked = new BitSet();

  private Stepper(Trace trace, Matching matching, CallSlots lanes) {
    this.calls = trace.calls();
    this.matching = matching;
    this.lanes = lanes;
    int ranks = trace.roster().size();
    starts = new long[lanes.size()];
    ends = new long[lanes.size()];

    now = new int[ranks];
    next = new int[ranks];
    unsettled = new int[ranks];
    awaited = new int[ranks];
    expected = new int[matching.matches()];
    latest = new int[matching.matches()];
    for (int slot = 0; slot < lanes.size(); slot++) {

      int match = matching.matchOf(lanes.call(slot));
      if (match != Matching.NONE) {
        expected[match]++;
      }
    }
    for (int rank = 0; rank < ranks; rank++) {
      next[rank] = lanes.first(rank);
      unsettled[rank] = next[rank];
      ready.enqueue(rank);
    }
  }

  static Clock clock(Trace trace, Matching matching, CallSlots lanes) {
    return new Stepper(trace, matching, lanes).run();
  }

  private Clock run() {
    while (!ready.isEmpty() || !waiting.isEmpty()) {
      if (ready.isEmpty()) {
        int rank = waiting.dequeueInt();
        // An entry is stale if its rank has moved since.
        if (waiting.dequeueInt() == next[rank] && parked.get(rank)) {
          advance(rank);
        }
      } else {
        advance(ready.dequeueInt());
      }
    }
    return new Clock(starts, ends);
  }

  private void advance(int rank) {
    parked.clear(rank);
    settle(rank);
    while (next[rank] < lanes.end(rank)) {
      int slot = next[rank]++;
      int call = lanes.call(slot);
      start(rank, slot, call);
      boolean more = next[rank] < lanes.end(rank);
      if (more && calls.isFused(lanes.call(slot + 1))) {
        continue;
      }
      // Calls that merely queue behind a stuck one take no steps.
      if (!(more && isPending(slot) && isPending(slot + 1))) {
        now[rank]++;
      }
      if (more && calls.lane(call) == Calls.REQUEST) {
        continue;
      }
      if (awaited[rank] > 0) {
        parked.set(rank);
        waiting.enqueue(rank);
        waiting.enqueue(next[rank]);
        return;
      }
      settle(rank);
    }
  }

  private void start(int rank, int slot, int call) {
    int match = matching.matchOf(call);
    starts[slot] = now[rank];
    if (isPending(slot)) {
      ends[slot] = Clock.NEVER;
    } else if (match == Matching.NONE) {
      ends[slot] = now[rank] + 1L;
    } else {
      awaited[rank]++;
    }
    if (match != Matching.NONE) {
      latest[match] = Math.max(latest[match], now[rank]);
      if (--expected[match] == 0) {
        close(match);
      }
    }
  }

  private void close(int match) {
    for (int call = matching.first(match); call != Calls.NONE; call = matching.next(call)) {
      if (calls.state(call) == CallState.COMPLETED && ends[lanes.slot(call)] == 0) {
        ends[lanes.slot(call)] = latest[match] + 1L;
        int rank = calls.rank(call);
        if (--awaited[rank] == 0 && parked.get(rank)) {
          parked.clear(rank);
          ready.enqueue(rank);
        }
      }
    }
  }

  /// Ends whatever the rank still waits for, and moves its step past its calls so far.
  private void settle(int rank) {
    for (int slot = unsettled[rank]; slot < next[rank]; slot++) {
      ends[slot] = ends[slot] == 0 ? starts[slot] + 1 : ends[slot];
      if (ends[slot] != Clock.NEVER) {
        now[rank] = Math.max(now[rank], (int) ends[slot]);
      }
    }
    unsettled[rank] = next[rank];
    awaited[rank] = 0;
  }

  private boolean isPending(int slot) {
    return calls.state(lanes.call(slot)) == CallState.PENDING;
  }
}
