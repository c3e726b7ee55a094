package dev.gridlock.runtime.cluster;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.gridlock.runtime.data.RankCall;
import dev.gridlock.runtime.work.BackendKind;
import dev.gridlock.runtime.work.CallResult;
import dev.gridlock.runtime.work.RankCommand;

/// What a worker and the hub say to each other.
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
sealed interface Message {
  /// A worker's first message.
  ///
  /// @param gpu its GPU's UUID, or empty
  /// @param refusal why it cannot use NCCL, or empty
  record Hello(int rank, String host, String gpu, String gpuName, String refusal)
      implements Message {}

  /// The hub's answer, once all workers have connected.
  ///
  /// @param sharers how many ranks use this worker's GPU
  /// @param anyShared whether any two ranks of the job share a GPU
  record Start(BackendKind backend, int sharers, boolean anyShared) implements Message {}

  record Perform(RankCommand command) implements Message {}

  /// Answers [Start] with NCCL's version, and [Perform] as [Backend#perform] does.
  record Done(String answer) implements Message {}

  /// A call has reached its match, which takes place at the hub. Its input follows.
  record Offer(RankCall rankCall) implements Message {}

  /// That match is over. The call's output follows.
  record Deliver(RankCall rankCall) implements Message {}

  record Completed(CallResult result) implements Message {}

  /// The worker's heartbeat.
  ///
  /// @param handled how many of the hub's messages it had started on
  /// @param idle whether it had no work left after those
  /// @param steps see [NcclRank#steps]
  record Status(long handled, boolean idle, long steps) implements Message {}

  /// NCCL returned an error.
  record Refused(String error) implements Message {}

  /// The run cannot go on, for example for lack of memory.
  record Failed(String reason) implements Message {}
}
