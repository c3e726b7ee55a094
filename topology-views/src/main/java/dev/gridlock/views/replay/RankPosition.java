package dev.gridlock.views.replay;

import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.RankState;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Ranks that stand at the same place, in the same way.
///
/// @param call what the first of them is in, or [Calls#NONE]
/// @param activity "broadcast on node", or their state if they are in no call
public record RankPosition(
    RankList ranks,
    Mark mark,
    RankState state,
    int call,
    String activity,
    @Nullable CallSite site) {
  public static RankList ranksOf(List<RankPosition> places) {
    return RankList.union(places.stream().map(RankPosition::ranks).toList());
  }
}
