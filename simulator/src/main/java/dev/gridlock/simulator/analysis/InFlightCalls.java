package dev.gridlock.simulator.analysis;

import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.RankState;
import dev.gridlock.simulator.trace.Trace;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import it.unimi.dsi.fastutil.ints.IntSet;
import java.util.BitSet;
import java.util.function.IntConsumer;

/// What each rank is in the middle of: the pending calls that have started, as opposed to those
/// that are queued behind them.
final class InFlightCalls {
  private final Trace trace;
  private final Calls calls;
  private final BitSet started = new BitSet();

  /// The started calls that the rank's host thread waits for, directly or through a stream.
  private final BitSet holdingHost = new BitSet();

  private final IntArrayList byRank = new IntArrayList();
  private final int[] firstOfRank;

  InFlightCalls(Trace trace, Matching matching) {
    this.trace = trace;
    this.calls = trace.calls();
    firstOfRank = new int[trace.roster().size() + 1];
    IntArrayList pending = new IntArrayList();
    for (int rank = 0; rank < trace.roster().size(); rank++) {
      RankState state = trace.roster().state(rank);
      pending.clear();
      for (int position = 0;
          position < trace.callCount(rank)
              && state != RankState.DEAD
              && state != RankState.FINISHED;
          position++) {
        int call = trace.call(rank, position);
        if (calls.state(call) == CallState.PENDING && matching.matchOf(call) != Matching.NONE) {
          pending.add(call);
        }
      }
      findStarted(pending);
      firstOfRank[rank + 1] = byRank.size();
      findHoldingHost(rank, pending);
    }
  }

  private void findStarted(IntArrayList pending) {
    IntSet busyLanes = new IntOpenHashSet(0);
    for (int i = 0; i < pending.size(); i++) {
      int call = pending.getInt(i);
      int lane = calls.lane(call);
      if (lane < Calls.STREAM) {
        start(call);
      } else if (busyLanes.add(lane)) {
        startLaunch(call);
      }
    }
  }

  /// Starts a stream's first pending call, and those fused to it.
  private void startLaunch(int head) {
    int rank = calls.rank(head);
    start(head);
    for (int position = trace.position(head) + 1; position < trace.callCount(rank); position++) {
      int call = trace.call(rank, position);
      if (calls.lane(call) == calls.lane(head)) {
        if (!calls.isFused(call)) {
          return;
        }
        if (calls.state(call) == CallState.PENDING
            && calls.communicator(call) != Communicator.NONE) {
          start(call);
        }
      }
    }
  }

  private void start(int call) {
    started.set(call);
    byRank.add(call);
  }

  private void findHoldingHost(int rank, IntArrayList pending) {
    IntSet awaitedLanes = new IntOpenHashSet(0);
    int count = trace.callCount(rank);
    int last = count == 0 ? Calls.NONE : trace.call(rank, count - 1);
    // A wait says which requests it is for, and may be for something that is not on record.
    if (last != Calls.NONE
        && calls.operation(last) == Operation.WAIT
        && calls.state(last) == CallState.PENDING) {
      awaitedLanes.add(Calls.HOST);
    }
    for (int i = 0; i < pending.size(); i++) {
      int call = pending.getInt(i);
      if (calls.lane(call) == Calls.HOST || calls.isAwaited(call)) {
        awaitedLanes.add(calls.lane(call));
      }
    }
    for (int i = firstOfRank[rank]; i < firstOfRank[rank + 1]; i++) {
      int call = byRank.getInt(i);
      boolean awaited =
          calls.lane(call) == Calls.REQUEST
              ? calls.isAwaited(call)
              : awaitedLanes.contains(calls.lane(call));
      if (awaited || (awaitedLanes.isEmpty() && trace.roster().state(rank) == RankState.BLOCKED)) {
        holdingHost.set(call);
      }
    }
  }

  boolean hasStarted(int call) {
    return started.get(call);
  }

  boolean holdsHost(int call) {
    return holdingHost.get(call);
  }

  /// Every started call, by rank.
  IntList all() {
    return byRank;
  }

  /// The started calls that keep a rank from a call: those ahead of `queued` on its stream or, if
  /// it has made no such call, those that hold its host thread.
  void forEachObstacle(int rank, int queued, IntConsumer action) {
    boolean onStream = queued != Calls.NONE && calls.state(queued) == CallState.PENDING;
    for (int i = firstOfRank[rank]; i < firstOfRank[rank + 1]; i++) {
      int call = byRank.getInt(i);
      if (onStream ? calls.lane(call) == calls.lane(queued) : holdingHost.get(call)) {
        action.accept(call);
      }
    }
  }

  /// The call in which a user would say that the rank is stuck, or [Calls#NONE].
  int blockingCall(int rank) {
    for (int i = firstOfRank[rank]; i < firstOfRank[rank + 1]; i++) {
      if (holdingHost.get(byRank.getInt(i))) {
        return byRank.getInt(i);
      }
    }
    for (int i = firstOfRank[rank]; i < firstOfRank[rank + 1]; i++) {
      if (calls.lane(byRank.getInt(i)) != Calls.REQUEST) {
        return byRank.getInt(i);
      }
    }
    return Calls.NONE;
  }
}
