package dev.gridlock.runtime.driver;

import dev.gridlock.runtime.data.RankCall;
import dev.gridlock.runtime.data.ReceiveSizes;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.engine.Simulator;
import dev.gridlock.simulator.engine.Workload;
import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Signature;
import dev.gridlock.simulator.trace.Trace;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Completes an uneven all-to-all that says only what each rank sends, since NCCL must be told what
/// arrives as well.
///
/// A real program works that out from its own decomposition. Waiting for the senders to say could
/// cause a hang, so the amounts, and nothing else, are read from a dry run of the scenario.
final class ReceiveCounts {
  private final Workload workload;
  private final Map<Integer, Iterator<Integer>> upcoming = new HashMap<>();
  private @Nullable Simulated simulated;

  private record Simulated(Trace trace, Matching matching) {}

  ReceiveCounts(Workload workload) {
    this.workload = workload;
  }

  /// Call it for each of a rank's calls on NCCL, in order.
  synchronized RankCall complete(int rank, RankCall rankCall) {
    if (!lacksThem(rankCall.signature())) {
      return rankCall;
    }
    if (simulated == null) {
      Trace trace = Simulator.simulate(workload);
      simulated = new Simulated(trace, Matching.of(trace));
    }
    Trace trace = simulated.trace();
    Iterator<Integer> calls = upcoming.computeIfAbsent(rank, _ -> incompleteCalls(trace, rank));
    int call = calls.hasNext() ? calls.next() : Calls.NONE;
    if (call == Calls.NONE || !trace.calls().signature(call).equals(rankCall.signature())) {
      throw new InputException(
          "NCCL must be told what rank "
              + rank
              + " receives in an all_to_all; give it `recv_counts`, or use --backend cuda");
    }
    // A member that never makes the call sends nothing, so any amount will do for it.
    List<RankCall> senders = new ArrayList<>(Collections.nCopies(rankCall.quorum(), rankCall));
    RankList members = trace.communicatorOf(call).members();
    for (int sender : simulated.matching().calls(simulated.matching().matchOf(call))) {
      senders.set(
          members.indexOf(trace.calls().rank(sender)),
          rankCall.with(trace.calls().signature(sender)));
    }
    return ReceiveSizes.receivingShares(rankCall, senders);
  }

  private static Iterator<Integer> incompleteCalls(Trace trace, int rank) {
    return IntStream.range(0, trace.callCount(rank))
        .map(position -> trace.call(rank, position))
        .filter(
            call ->
                lacksThem(trace.calls().signature(call))
                    && trace.communicatorOf(call).kind() != Communicator.Kind.HOST)
        .iterator();
  }

  private static boolean lacksThem(Signature signature) {
    return signature.sends() != null && signature.receives() == null;
  }
}
