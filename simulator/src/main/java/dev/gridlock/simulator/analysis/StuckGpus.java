package dev.gridlock.simulator.analysis;

import dev.gridlock.simulator.report.Citation;
import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.Origin;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Trace;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/// Tells, of a rank that is in no call with others, whether it is its GPU that does not go on.
final class StuckGpus {
  static final String FIX =
      "Look at the kernels that it launches just before: `cuda-gdb -p PID` and `info cuda kernels` name the one that runs. If it should have ended, look for Xid lines in `dmesg`.";

  private StuckGpus() {}

  /// The first call that the rank has queued and its GPU has not come to, or else its host's wait
  /// for the GPU, or [Calls#NONE].
  static int witness(Trace trace, int rank) {
    // In a scenario, a planned call is one that the host has yet to make.
    if (trace.origin() instanceof Origin.Scripted) {
      return Calls.NONE;
    }
    return IntStream.range(0, trace.callCount(rank))
        .map(position -> trace.call(rank, position))
        .filter(call -> trace.calls().state(call) == CallState.PLANNED)
        .findFirst()
        .orElse(hostWait(trace, rank));
  }

  /// Whether the GPU was seen to be in none of the rank's calls. That they could all have finished
  /// is not enough, since one may hang on a broken link.
  static boolean isPastItsCalls(Trace trace, int rank) {
    Calls calls = trace.calls();
    int witness = witness(trace, rank);
    int[] queued =
        IntStream.range(0, trace.callCount(rank))
            .map(position -> trace.call(rank, position))
            .filter(call -> calls.lane(call) >= Calls.STREAM)
            .toArray();
    return witness != Calls.NONE
        && queued.length > 0
        && IntStream.of(queued)
            .allMatch(call -> calls.state(call) == CallState.PLANNED || calls.end(call) > 0);
  }

  private static int hostWait(Trace trace, int rank) {
    int last =
        trace.callCount(rank) == 0 ? Calls.NONE : trace.call(rank, trace.callCount(rank) - 1);
    return last != Calls.NONE
            && trace.calls().operation(last) == Operation.SYNC
            && trace.calls().state(last) == CallState.PENDING
        ? last
        : Calls.NONE;
  }

  static String summary(RankList ranks) {
    return (ranks.size() == 1
            ? "the GPU of " + ranks.named() + " is"
            : "the GPUs of " + ranks.named() + " are")
        + " stuck in a kernel that is no collective.";
  }

  static List<Citation> evidence(Trace trace, CallDescriptions descriptions, int rank) {
    List<Citation> evidence = new ArrayList<>();
    int witness = witness(trace, rank);
    int wait = hostWait(trace, rank);
    if (witness != wait) {
      descriptions.cite(
          witness,
          "the GPU of rank " + rank + " never comes to this " + trace.calls().operation(witness),
          evidence);
    }
    if (wait != Calls.NONE) {
      descriptions.cite(wait, "rank " + rank + " waits here for its GPU", evidence);
    }
    return evidence;
  }
}
