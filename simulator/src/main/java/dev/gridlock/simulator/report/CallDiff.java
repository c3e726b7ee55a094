package dev.gridlock.simulator.report;

import dev.gridlock.simulator.trace.Calls;
import java.util.List;
import java.util.stream.IntStream;

/// The calls of one rank beside those of a peer, from a little before their first difference.
public record CallDiff(int rank, int peer, List<Row> rows) {
  /// Two calls that correspond, as numbers in their trace. A call that only one side makes has
  /// [Calls#NONE] beside it.
  public record Row(int call, int peerCall) {
    public boolean differs() {
      return call == Calls.NONE || peerCall == Calls.NONE;
    }
  }

  public CallDiff {
    rows = List.copyOf(rows);
  }

  /// The index of the first row that differs, or the number of rows.
  public int firstDifference() {
    return IntStream.range(0, rows.size())
        .filter(row -> rows.get(row).differs())
        .findFirst()
        .orElse(rows.size());
  }
}
