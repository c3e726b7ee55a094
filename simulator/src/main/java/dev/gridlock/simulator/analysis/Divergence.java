package dev.gridlock.simulator.analysis;

import dev.gridlock.simulator.trace.RankList;

/// How the members of one wait are divided, and which side is at fault.
///
/// @param culprits empty if the evidence cannot decide
/// @param others the members on the other side
/// @param call the call that is in question: the one skipped, made alone, or agreed by most
/// @param decisive whether a majority or a precedent chose the side, and not just a default
record Divergence(
    Kind kind, Wait at, RankList culprits, RankList others, int call, boolean decisive) {
  /// What the culprits did.
  enum Kind {
    SKIPPED,
    ALONE,
    DISAGREED
  }
}
