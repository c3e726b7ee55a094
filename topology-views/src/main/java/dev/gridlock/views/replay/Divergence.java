package dev.gridlock.views.replay;

import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.report.Finding;
import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.RankList;
import org.jspecify.annotations.Nullable;

/// The point of a replay at which a culprit left the ranks that later wait for it.
///
/// @param call what the first side did there
/// @param otherCall what the other side did in its place, or [Calls#NONE] if it did nothing more
public record Divergence(int step, int call, int otherCall) {
  /// Follows the report's blame back in time; it blames nobody itself.
  static @Nullable Divergence in(Playback playback) {
    if (playback.report().findings().isEmpty()) {
      return null;
    }
    Finding finding = playback.report().findings().getFirst();
    RankList waiting = finding.victims().isEmpty() ? finding.culprits() : finding.victims();
    int victim = firstToBeStuck(playback, waiting);
    if (victim < 0) {
      return null;
    }
    int stuck = playback.stuckCall(victim);
    int culprit = partnerAmong(finding.culprits(), playback, stuck);
    return culprit < 0
        ? new Divergence(playback.stepOf(stuck), stuck, Calls.NONE)
        : between(playback, stuck, culprit);
  }

  private static int firstToBeStuck(Playback playback, RankList ranks) {
    int first = -1;
    int earliest = Integer.MAX_VALUE;
    for (int position = 0; position < ranks.size(); position++) {
      int call = playback.stuckCall(ranks.get(position));
      if (call != Calls.NONE && playback.stepOf(call) < earliest) {
        earliest = playback.stepOf(call);
        first = ranks.get(position);
      }
    }
    return first;
  }

  private static int partnerAmong(RankList culprits, Playback playback, int call) {
    int self = playback.trace().calls().rank(call);
    return culprits.stream()
        .filter(rank -> rank != self && involves(playback, call, rank))
        .findFirst()
        .orElse(-1);
  }

  private static boolean involves(Playback playback, int call, int rank) {
    int match = playback.matching().matchOf(call);
    return match != Matching.NONE
        && (playback.matching().isCollective(match)
            ? playback.matching().communicator(match).members().contains(rank)
            : playback.trace().calls().peer(call) == rank);
  }

  /// Starts after the last call that the two completed together, and goes on while they act alike.
  private static Divergence between(Playback playback, int stuck, int culprit) {
    CallSlots lanes = playback.lanes();
    Calls calls = playback.trace().calls();
    int last = lanes.slot(stuck);
    int mine = lanes.first(calls.rank(stuck));
    int theirs = lanes.first(culprit);
    for (int slot = last - 1; slot >= lanes.first(calls.rank(stuck)); slot--) {
      int shared = partnerCall(playback, lanes.call(slot), culprit);
      if (shared != Calls.NONE) {
        mine = slot + 1;
        theirs = lanes.slot(shared) + 1;
        break;
      }
    }
    while (mine < last
        && theirs < lanes.end(culprit)
        && calls.operation(lanes.call(mine)) == calls.operation(lanes.call(theirs))
        && calls.siteNumber(lanes.call(mine)) == calls.siteNumber(lanes.call(theirs))) {
      mine++;
      theirs++;
    }
    int call = lanes.call(mine);
    if (theirs == lanes.end(culprit)) {
      return new Divergence(playback.stepOf(call), call, Calls.NONE);
    }
    int other = lanes.call(theirs);
    return new Divergence(Math.max(playback.stepOf(call), playback.stepOf(other)), call, other);
  }

  private static int partnerCall(Playback playback, int call, int rank) {
    Calls calls = playback.trace().calls();
    Matching matching = playback.matching();
    if (calls.state(call) != CallState.COMPLETED || !involves(playback, call, rank)) {
      return Calls.NONE;
    }
    int other = matching.first(matching.matchOf(call));
    while (other != Calls.NONE
        && (calls.rank(other) != rank || calls.state(other) != CallState.COMPLETED)) {
      other = matching.next(other);
    }
    return other;
  }
}
