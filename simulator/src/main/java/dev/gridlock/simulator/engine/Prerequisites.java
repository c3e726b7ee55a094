package dev.gridlock.simulator.engine;

import dev.gridlock.simulator.step.Step;
import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.IntColumn;
import dev.gridlock.simulator.trace.LongColumn;
import it.unimi.dsi.fastutil.ints.IntArrayFIFOQueue;

/// Holds back each call of a [Step.Enqueue] until the calls that it follows have completed.
final class Prerequisites {
  private final Calls calls;
  private final IntColumn missing = new IntColumn();
  private final LongColumn readyAt = new LongColumn();
  private final LongColumn delays = new LongColumn();
  private final IntArrayFIFOQueue met = new IntArrayFIFOQueue();

  // For each call, a linked list of the calls that follow it. Links count from 1.
  private final IntColumn firstLink = new IntColumn();
  private final IntColumn nextLink = new IntColumn();
  private final IntColumn follower = new IntColumn();
  private int links;

  Prerequisites(Calls calls) {
    this.calls = calls;
  }

  void add(Step.Enqueue step, long now) {
    int call = step.call();
    long ready = now;
    for (int i = 0; i < step.after().size(); i++) {
      int earlier = step.after().getInt(i);
      if (calls.state(earlier) == CallState.COMPLETED) {
        ready = Math.max(ready, calls.end(earlier));
      } else {
        missing.add(call, 1);
        follower.set(++links, call);
        nextLink.set(links, firstLink.get(earlier));
        firstLink.set(earlier, links);
      }
    }
    readyAt.set(call, ready);
    delays.set(call, step.nanos());
    if (missing.get(call) == 0) {
      met.enqueue(call);
    }
  }

  void completed(int call, long time) {
    for (int link = firstLink.get(call); link != 0; link = nextLink.get(link)) {
      int next = follower.get(link);
      readyAt.set(next, Math.max(readyAt.get(next), time));
      if (missing.add(next, -1) == 0) {
        met.enqueue(next);
      }
    }
  }

  boolean anyMet() {
    return !met.isEmpty();
  }

  /// Takes a call that nothing holds back any more.
  int nextMet() {
    return met.dequeueInt();
  }

  long start(int call) {
    return readyAt.get(call) + delays.get(call);
  }
}
