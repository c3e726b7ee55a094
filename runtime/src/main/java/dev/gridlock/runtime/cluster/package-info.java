/// Runs with a process for each rank, on one machine or on several.
///
/// The ranks' programs and the trace stay in one process, the hub. Each worker carries out one
/// rank's commands. Data of NCCL communicators goes through NCCL on the `nccl` backend; all other
/// data passes through the hub.
@NullMarked
package dev.gridlock.runtime.cluster;

import org.jspecify.annotations.NullMarked;
