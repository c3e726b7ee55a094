package dev.gridlock.simulator.analysis;

import dev.gridlock.simulator.trace.RankList;

/// A match that has started and not ended. Members in none of the three lists are through with it.
///
/// @param index its place in [WaitForGraph#all]
/// @param call one of the started calls, to name the operation, the communicator and the site
/// @param waiting the members that are in it
/// @param late those that make the call too, but behind another one
/// @param missing those that are not known to make it. A receive from any source misses every other
///   member, and needs only one.
public record Wait(
    int index, int match, int call, RankList waiting, RankList late, RankList missing) {
  /// For a match in which nobody waits, although it went wrong. It is in no graph.
  static Wait past(int match, int call, RankList missing) {
    return new Wait(-1, match, call, RankList.EMPTY, RankList.EMPTY, missing);
  }
}
