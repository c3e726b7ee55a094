package dev.gridlock.diagnostics.calls;

import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.Calls;
import java.util.BitSet;
import java.util.Map;

/// What became of the work that a capture's ranks have queued on their GPUs.
final class CapturedStreams {
  private CapturedStreams() {}

  /// Completes the calls that could finish. Those that a GPU never comes to are left as planned.
  ///
  /// @param stopped whether the job stands still, so that what the GPUs last reported is up to date
  /// @return the ranks whose GPUs are stuck in a kernel that is no recorded call
  static BitSet settle(
      TraceBuilder builder, Map<Integer, CapturedCalls> recorded, boolean stopped) {
    Calls calls = builder.calls;
    BitSet stuck = new BitSet();
    recorded.forEach((rank, own) -> stuck.set(rank, stopped && !own.unreached().isEmpty()));
    if (!stuck.isEmpty()) {
      recorded
          .values()
          .forEach(own -> own.unreached().forEach(call -> calls.setState(call, CallState.PLANNED)));
      QueueReplay.complete(calls, builder.communicators, builder.accounted);
      recorded.forEach(
          (rank, own) -> {
            // The GPU is in one of the rank's calls, and the others are queued behind that.
            if (own.pending().anyMatch(call -> calls.lane(call) >= Calls.STREAM)) {
              own.unreached().forEach(call -> calls.setState(call, CallState.PENDING));
              stuck.clear(rank);
            }
          });
    }
    QueueReplay.complete(calls, builder.communicators, builder.accounted);
    return stuck;
  }
}
