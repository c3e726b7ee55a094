package dev.gridlock.simulator.traffic;

import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Trace;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The bytes that a trace's ranks send to each other, in the matches that all members joined.
public final class Traffic {
  /// What one call of a rank sends to a job-wide rank.
  public record Transfer(int call, int peer, long bytes) {}

  private final Trace trace;
  private final Matching matching;

  public Traffic(Trace trace, Matching matching) {
    this.trace = trace;
    this.matching = matching;
  }

  private @Nullable Exchange exchange(int match) {
    boolean complete =
        match != Matching.NONE
            && matching.size(match) == matching.quorum(match)
            && trace.calls().state(matching.first(match)) == CallState.COMPLETED;
    return complete ? Exchange.of(trace.calls(), matching, match, trace.roster()::host) : null;
  }

  /// In program order. An all-to-all includes the part that the rank keeps.
  public List<Transfer> from(int rank) {
    List<Transfer> transfers = new ArrayList<>();
    for (int position = 0; position < trace.callCount(rank); position++) {
      int call = trace.call(rank, position);
      Exchange exchange =
          trace.calls().operation(call) == Operation.RECV ? null : exchange(matching.matchOf(call));
      if (exchange != null) {
        exchange.sends(
            exchange.operation() == Operation.SEND ? 0 : exchange.ranks().indexOf(rank),
            (first, end, bytes) -> {
              for (int peer = first; peer < end && bytes > 0; peer++) {
                transfers.add(new Transfer(call, exchange.ranks().get(peer), bytes));
              }
            });
      }
    }
    return transfers;
  }

  /// Bytes by sender and receiver, with `ranksPerCell` neighbouring ranks in each row and column.
  /// What a rank keeps is left out.
  public long[][] matrix(int ranksPerCell) {
    int cells = Math.ceilDiv(trace.roster().size(), ranksPerCell);
    long[][] bytes = new long[cells][cells];
    for (int match = 0; match < matching.matches(); match++) {
      Exchange exchange = exchange(match);
      if (exchange != null
          && exchange.ranks().get(0) != exchange.ranks().get(exchange.ranks().size() - 1)) {
        add(exchange, ranksPerCell, bytes);
      }
    }
    return bytes;
  }

  private static void add(Exchange exchange, int ranksPerCell, long[][] matrix) {
    RankList ranks = exchange.ranks();
    // Where each member's stretch of one cell ends, so that a run is added a cell at a time.
    int[] stretchEnd = new int[ranks.size()];
    for (int member = ranks.size() - 1; member >= 0; member--) {
      boolean same =
          member + 1 < ranks.size()
              && ranks.get(member + 1) / ranksPerCell == ranks.get(member) / ranksPerCell;
      stretchEnd[member] = same ? stretchEnd[member + 1] : member + 1;
    }
    for (int member = 0; member < ranks.size(); member++) {
      int sender = member;
      long[] row = matrix[ranks.get(sender) / ranksPerCell];
      exchange.sends(
          sender,
          (first, end, bytes) -> {
            for (int peer = first; peer < end; peer = stretchEnd[peer]) {
              int stop = Math.min(end, stretchEnd[peer]);
              row[ranks.get(peer) / ranksPerCell] +=
                  bytes * (stop - peer - (sender >= peer && sender < stop ? 1 : 0));
            }
          });
    }
  }
}
