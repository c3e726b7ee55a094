package dev.gridlock.runtime.cluster;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.gridlock.runtime.data.Part;
import dev.gridlock.runtime.work.BackendKind;
import dev.gridlock.runtime.work.Order;
import dev.gridlock.runtime.work.Outcome;

/// What a worker and the hub say to each other.
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
sealed interface Message {
  /// A worker's first word.
  ///
  /// @param gpu its GPU's UUID, or empty
  /// @param refusal why it cannot use NCCL, or empty
  record Hello(int rank, String host, String gpu, String gpuName, String refusal)
      implements Message {}

  /// The hub's answer, once all have come.
  ///
  /// @param sharers how many ranks use this worker's GPU
  record Start(BackendKind backend, int sharers) implements Message {}

  record Perform(Order order) implements Message {}

  /// Answers [Start] with NCCL's version, and [Perform] as [Crew#perform] does.
  record Done(String answer) implements Message {}

  /// A call has reached its match, which takes place at the hub. Its input follows.
  record Offer(Part part) implements Message {}

  /// That match is over. The call's output follows.
  record Deliver(Part part) implements Message {}

  record Completed(Outcome outcome) implements Message {}

  /// The worker's heartbeat.
  ///
  /// @param handled how many of the hub's messages it had taken up
  /// @param idle whether it had no work left after those
  /// @param steps see [NcclRank#steps]
  record Status(long handled, boolean idle, long steps) implements Message {}

  /// NCCL returned an error.
  record Refused(String error) implements Message {}

  /// The run cannot go on, for example for lack of memory.
  record Failed(String reason) implements Message {}
}
