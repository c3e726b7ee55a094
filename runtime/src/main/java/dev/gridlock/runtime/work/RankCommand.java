package dev.gridlock.runtime.work;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.gridlock.runtime.data.RankCall;
import java.util.List;

/// What a rank is told to do. Only real NCCL needs more than launches; its communicators go by
/// keys, since a communicator gets its number only once it exists.
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
public sealed interface RankCommand {
  /// Calls that start together, after the previous launch if their lane is a stream.
  ///
  /// @param onDevice whether they belong to an NCCL communicator
  /// @param routes one for each call on real NCCL, else none
  /// @param timedRounds for a benchmark, how often to repeat them while timing; else 0
  record Launch(
      int lane, boolean onDevice, List<RankCall> rankCalls, List<Route> routes, int timedRounds)
      implements RankCommand {
    /// A benchmark's first rounds warm up, and bring the ranks into step.
    public int untimedRounds() {
      return 1 + timedRounds / 10;
    }
  }

  /// Where a call goes.
  ///
  /// @param peers for a message or a subset, each position's rank in the NCCL communicator; else
  ///   none
  record Route(int communicator, List<Integer> peers) {}

  /// Makes an `ncclUniqueId`.
  record MakeId() implements RankCommand {}

  /// Joins a new communicator, whose `id` is in hexadecimal.
  record Init(int communicator, String id, int size, int position) implements RankCommand {}

  /// Splits a communicator. A rank with a negative `color` joins no new communicator.
  record Split(int parent, int communicator, int color, int position) implements RankCommand {}

  record Destroy(int communicator) implements RankCommand {}
}
