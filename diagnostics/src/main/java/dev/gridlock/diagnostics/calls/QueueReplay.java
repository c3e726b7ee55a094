package dev.gridlock.diagnostics.calls;

import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.IntColumn;
import dev.gridlock.simulator.trace.RankList;
import it.unimi.dsi.fastutil.ints.IntArrayFIFOQueue;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/// Completes the queued calls that could finish, given all that the ranks queued. What is left is
/// what a GPU would still be waiting in.
final class QueueReplay {
  private final Calls calls;
  private final Matching matching;
  private final BitSet accounted;

  // These hold call numbers plus one, so that zero means none.
  private final IntColumn nextInLane = new IntColumn();
  private final IntColumn leaderOfCall = new IntColumn();

  /// By the first call of a group: how many of its calls are open, and the call after it.
  private final IntColumn open = new IntColumn();

  private final IntColumn afterGroup = new IntColumn();

  /// By match: how many of its pending calls have not reached the front of their lanes.
  private final IntColumn queued = new IntColumn();

  private final IntArrayFIFOQueue fronts = new IntArrayFIFOQueue();

  private boolean disputed;

  private QueueReplay(Calls calls, List<Communicator> communicators, BitSet accounted) {
    this.calls = calls;
    this.accounted = accounted;
    matching = new Matching(calls, communicators);
  }

  /// Ranks outside `accounted` left no record, and are taken to have done their part.
  ///
  /// @return whether a call is left on which its members disagree
  static boolean complete(Calls calls, List<Communicator> communicators, BitSet accounted) {
    QueueReplay drain = new QueueReplay(calls, communicators, accounted);
    int[] firstOpen = new int[communicators.size()];
    Arrays.fill(firstOpen, Integer.MAX_VALUE);
    for (int call = 0; call < calls.size(); call++) {
      if (calls.state(call) == CallState.PENDING && calls.sequence(call) > 0) {
        firstOpen[calls.communicator(call)] =
            Math.min(firstOpen[calls.communicator(call)], calls.sequence(call));
      }
    }
    drain.queue(firstOpen);
    while (!drain.fronts.isEmpty()) {
      drain.start(drain.fronts.dequeueInt());
    }
    return drain.disputed;
  }

  private void queue(int[] firstOpen) {
    Long2IntOpenHashMap lastInLane = new Long2IntOpenHashMap();
    for (int call = 0; call < calls.size(); call++) {
      if (calls.state(call) == CallState.PLANNED) {
        continue;
      }
      // A numbered collective that everyone is through with need not be matched.
      if (calls.sequence(call) > 0 && calls.sequence(call) < firstOpen[calls.communicator(call)]) {
        continue;
      }
      int match = matching.add(call);
      if (calls.state(call) != CallState.PENDING || calls.lane(call) < Calls.STREAM) {
        continue;
      }
      if (match == Matching.NONE) {
        calls.complete(call, 0);
        continue;
      }
      queued.add(match, 1);
      int previous = lastInLane.put((long) calls.rank(call) << 32 | calls.lane(call), call + 1);
      if (previous == 0) {
        fronts.enqueue(call);
      } else {
        nextInLane.set(previous - 1, call + 1);
      }
    }
  }

  /// Brings a call to the front, with those that are fused to it.
  private void start(int leader) {
    int after = leader;
    do {
      leaderOfCall.set(after, leader + 1);
      open.add(leader, 1);
      after = nextInLane.get(after) - 1;
    } while (after != Calls.NONE && calls.isFused(after));
    afterGroup.set(leader, after + 1);
    for (int call = leader; call != after; call = nextInLane.get(call) - 1) {
      int match = matching.matchOf(call);
      if (queued.add(match, -1) == 0 && isAttended(match)) {
        if (matching.disagreement(match) == null) {
          finish(match);
        } else {
          disputed = true;
        }
      }
    }
  }

  private boolean isAttended(int match) {
    if (matching.size(match) >= matching.quorum(match)) {
      return true;
    }
    if (!matching.isCollective(match)) {
      return !accounted.get(calls.peer(matching.first(match)));
    }
    RankList members = matching.communicator(match).members();
    BitSet present = new BitSet();
    IntStream.of(matching.calls(match))
        .forEach(call -> present.set(members.indexOf(calls.rank(call))));
    return IntStream.range(0, members.size())
        .allMatch(
            member ->
                present.get(member)
                    || !accounted.get(members.get(member))
                    || matching.hasPassed(match, member));
  }

  private void finish(int match) {
    for (int call = matching.first(match); call != Calls.NONE; call = matching.next(call)) {
      if (calls.state(call) == CallState.PENDING) {
        calls.complete(call, 0);
        int leader = leaderOfCall.get(call) - 1;
        if (open.add(leader, -1) == 0 && afterGroup.get(leader) != 0) {
          fronts.enqueue(afterGroup.get(leader) - 1);
        }
      }
    }
  }
}
