package dev.gridlock.runtime.data;

import dev.gridlock.simulator.trace.Counts;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.Signature;
import java.util.List;

/// Works out each call's receive size and type from what the other members of its match send.
public final class ReceiveSizes {
  private ReceiveSizes() {}

  /// @param rankCalls in the order of their positions; they do not disagree
  static List<RankCall> of(List<RankCall> rankCalls) {
    RankCall first = rankCalls.getFirst();
    if (first.operation() == Operation.SEND) {
      return List.of(first, receiving(rankCalls.getLast(), first));
    }
    if (!rankCalls.stream().allMatch(rankCall -> alike(rankCall, first))) {
      // For example, only some give a size. They then synchronise, and no data moves.
      return rankCalls.stream().map(rankCall -> rankCall.as(Operation.BARRIER, 0)).toList();
    }
    boolean even =
        rankCalls.stream()
            .allMatch(
                rankCall ->
                    rankCall.signature().sends() == null
                        && rankCall.signature().receives() == null
                        && rankCall.count() == first.count());
    return even
        ? rankCalls
        : rankCalls.stream().map(rankCall -> receivingShares(rankCall, rankCalls)).toList();
  }

  /// MPI lets a receive offer more room than its message needs.
  private static RankCall receiving(RankCall receive, RankCall send) {
    return receive.count() == send.count() && receive.type() == send.type()
        ? receive
        : receive.with(Signature.of(Operation.RECV, send.count(), send.signature().dtype()));
  }

  private static boolean alike(RankCall rankCall, RankCall other) {
    return rankCall.operation() == other.operation()
        && rankCall.type() == other.type()
        && rankCall.reduction() == other.reduction()
        && rankCall.root() == other.root()
        && (rankCall.count() == other.count() || rankCall.operation() == Operation.ALL_TO_ALL);
  }

  /// An all-to-all call with the receive counts for what the members send to it.
  public static RankCall receivingShares(RankCall receiver, List<RankCall> senders) {
    return receiver.receiving(
        Counts.of(
            senders.stream().mapToLong(sender -> sender.share(receiver.position())).toArray()));
  }
}
