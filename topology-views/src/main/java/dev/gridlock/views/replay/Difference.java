package dev.gridlock.views.replay;

import dev.gridlock.simulator.analysis.CallAlignment;
import dev.gridlock.simulator.report.CallDiff;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.RankList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// The earliest point at which a rank acts differently in two traces. Source lines are not
/// compared, since an edit moves them.
///
/// @param position how many of the rank's calls are the same in both
/// @param ranksThatDiffer among those that both traces have
/// @param diff the rank's earlier calls, with the later ones as its peer's
public record Difference(
    int rank, int position, int step, RankList ranksThatDiffer, CallDiff diff) {
  /// Null if the ranks that both have do the same in both.
  public static @Nullable Difference between(Playback before, Playback after) {
    BitSet differing = new BitSet();
    int firstRank = -1;
    int firstPosition = 0;
    long earliest = Long.MAX_VALUE;
    for (int rank = 0; rank < Math.min(before.ranks(), after.ranks()); rank++) {
      CallAlignment.Side one = side(before, rank);
      CallAlignment.Side other = side(after, rank);
      int position = CallAlignment.sharedStart(one, other);
      if (position < Math.max(one.calls().length, other.calls().length)) {
        differing.set(rank);
        // Another call is a cause; the same call ending otherwise is only its effect.
        boolean otherCall =
            position < Math.min(one.calls().length, other.calls().length)
                && !key(before, one.calls()[position]).equals(key(after, other.calls()[position]));
        long order =
            2L * Math.min(step(before, rank, position), step(after, rank, position))
                + (otherCall ? 0 : 1);
        if (order < earliest) {
          earliest = order;
          firstRank = rank;
          firstPosition = position;
        }
      }
    }
    return firstRank < 0
        ? null
        : new Difference(
            firstRank,
            firstPosition,
            step(after, firstRank, firstPosition),
            RankList.sorted(differing),
            new CallDiff(
                firstRank,
                firstRank,
                CallAlignment.align(side(before, firstRank), side(after, firstRank))));
  }

  private static CallAlignment.Side side(Playback playback, int rank) {
    CallSlots lanes = playback.lanes();
    return new CallAlignment.Side(
        IntStream.range(lanes.first(rank), lanes.end(rank)).map(lanes::call).toArray(),
        call -> List.of(key(playback, call), playback.trace().calls().state(call)));
  }

  private static int step(Playback playback, int rank, int position) {
    int slot = playback.lanes().first(rank) + position;
    return slot < playback.lanes().end(rank)
        ? (int) playback.steps().start(slot)
        : playback.lastStep();
  }

  private static Object key(Playback playback, int call) {
    Calls calls = playback.trace().calls();
    return List.of(
        calls.signature(call),
        calls.peer(call),
        calls.communicator(call) == Communicator.NONE
            ? RankList.EMPTY
            : playback.trace().communicatorOf(call).members());
  }
}
