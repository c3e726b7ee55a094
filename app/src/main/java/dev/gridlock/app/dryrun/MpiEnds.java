package dev.gridlock.app.dryrun;

import dev.gridlock.diagnostics.capture.CaptureHeader;
import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.RankState;
import dev.gridlock.simulator.trace.Trace;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/// Tells from its calls how an MPI job has ended.
final class MpiEnds {
  private static final int SIGNALLED = 128;
  private static final int ABORTED = SIGNALLED + 6;
  private static final int LAST_SIGNAL = SIGNALLED + 64;

  /// What a program does before it has looked at its arguments.
  private static final Set<Operation> SETTING_UP =
      EnumSet.of(
          Operation.SPLIT,
          Operation.BARRIER,
          Operation.BROADCAST,
          Operation.DESTROY,
          Operation.EXIT,
          Operation.FAIL);

  private MpiEnds() {}

  /// Whether ranks wait, and no call that any of them waits in can ever end.
  static boolean isDeadlocked(Trace trace) {
    Calls calls = trace.calls();
    Matching matching = Matching.of(trace);
    if (trace.roster().ranksThatAre(RankState.BLOCKED).isEmpty()
        || !trace.roster().ranksThatAre(RankState.RUNNING).isEmpty()
        || !trace.roster().ranksThatAre(RankState.UNKNOWN).isEmpty()) {
      return false;
    }
    return IntStream.range(0, calls.size())
        .filter(call -> calls.state(call) == CallState.PENDING && calls.lane(call) < Calls.STREAM)
        .filter(call -> calls.lane(call) == Calls.HOST || calls.isAwaited(call))
        .noneMatch(call -> mayEnd(trace, matching, call));
  }

  private static boolean mayEnd(Trace trace, Matching matching, int call) {
    Calls calls = trace.calls();
    int match = matching.matchOf(call);
    if (match != Matching.NONE) {
      // One request that has its partner does not end a wait for several.
      return matching.size(match) >= matching.quorum(match)
          && matching.disagreement(match) == null
          && calls.lane(call) == Calls.HOST;
    }
    // A rank that waits for no partner may be in a call that is not followed, such as a file's.
    int rank = calls.rank(call);
    return calls.operation(call) != Operation.EXIT
        && IntStream.range(0, trace.callCount(rank))
            .map(position -> trace.call(rank, position))
            .filter(own -> calls.state(own) == CallState.PENDING)
            .map(matching::matchOf)
            .noneMatch(
                own ->
                    own != Matching.NONE
                        && (matching.size(own) < matching.quorum(own)
                            || matching.disagreement(own) != null));
  }

  /// Whether the program gave up of its own accord before any work: on all ranks, or on the first.
  static boolean isRejection(Trace trace, List<CaptureHeader> headers, int status) {
    Calls calls = trace.calls();
    boolean crashed = status > SIGNALLED && status <= LAST_SIGNAL && status != ABORTED;
    if (status == 0
        || crashed
        || headers.stream().anyMatch(header -> header.has(CaptureHeader.Trait.MPI_FAILED))
        || !IntStream.range(0, calls.size())
            .mapToObj(calls::operation)
            .allMatch(SETTING_UP::contains)) {
      return false;
    }
    // The launcher kills the others when the first has quit. Had it gone on, it would be waiting.
    return IntStream.range(0, trace.callCount(0))
        .map(position -> trace.call(0, position))
        .noneMatch(
            call ->
                calls.state(call) == CallState.PENDING
                    && calls.operation(call).role() != Operation.Role.LOCAL);
  }
}
