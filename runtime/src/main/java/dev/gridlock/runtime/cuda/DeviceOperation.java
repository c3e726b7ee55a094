package dev.gridlock.runtime.cuda;

import dev.gridlock.runtime.data.RankCall;
import dev.gridlock.runtime.work.MatchedOperation;
import org.jspecify.annotations.Nullable;

/// A match as the kernel needs to know it.
final class DeviceOperation {
  final int number;
  final MatchedOperation members;
  final int quorum;
  final int rounds;
  int completed;

  /// Set once the match is ready.
  @Nullable Tiling tiling;

  DeviceOperation(RankCall rankCall, int rounds) {
    this.number = rankCall.match();
    this.members = new MatchedOperation(rankCall.quorum());
    this.quorum = rankCall.quorum();
    this.rounds = rounds;
  }

  boolean isOver() {
    return completed == rounds;
  }
}
