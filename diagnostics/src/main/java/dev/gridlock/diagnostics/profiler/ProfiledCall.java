package dev.gridlock.diagnostics.profiler;

import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.Signature;

/// One communication call from a profiler file. Times are nanoseconds after the file's base.
///
/// @param channel the stream or the worker thread that ran it
/// @param fused whether it shares its kernel with the call before it
/// @param groupSize -1 if not known
/// @param peerInGroup of a message whose job-wide peer is not recorded, or -1
record ProfiledCall(
    Signature signature,
    CallArguments arguments,
    boolean onHost,
    int channel,
    boolean fused,
    int groupSize,
    int peerInGroup,
    long launch,
    long start,
    long end) {

  boolean isMessage() {
    return signature.operation().role() == Operation.Role.POINT_TO_POINT;
  }
}
