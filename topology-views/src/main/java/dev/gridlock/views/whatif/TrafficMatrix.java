package dev.gridlock.views.whatif;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.trace.Roster;
import dev.gridlock.simulator.traffic.Traffic;
import dev.gridlock.views.replay.Playback;
import java.util.Arrays;
import java.util.LongSummaryStatistics;
import java.util.stream.Stream;

/// The bytes from each rank to each other, with neighbouring ranks pooled in a large job.
public final class TrafficMatrix {
  private static final int MOST_CELLS = 512;

  final Playback playback;
  final int ranksPerCell;
  final long[][] bytes;
  final LongSummaryStatistics nonZero;

  /// Goes through the whole trace, which may take long.
  public TrafficMatrix(Playback playback) {
    this.playback = playback;
    // A power of two keeps the cells in step with the usual nodes and grids.
    ranksPerCell =
        Integer.highestOneBit(2 * Math.max(1, Math.ceilDiv(playback.ranks(), MOST_CELLS)) - 1);
    bytes = new Traffic(playback.trace(), playback.matching()).matrix(ranksPerCell);
    nonZero =
        Stream.of(bytes).flatMapToLong(Arrays::stream).filter(sent -> sent > 0).summaryStatistics();
  }

  int cells() {
    return bytes.length;
  }

  /// "rank 3 to rank 5: 1.50 MiB".
  String describe(Cursor cell) {
    long sent = bytes[cell.row()][cell.column()];
    return ranks(cell.row())
        + " to "
        + ranks(cell.column())
        + ": "
        + (sent == 0 ? "nothing" : Words.bytes(sent));
  }

  /// Whether another node's ranks begin with this cell.
  boolean startsNode(int cell) {
    Roster roster = playback.trace().roster();
    return cell > 0 && roster.host(cell * ranksPerCell) != roster.host(cell * ranksPerCell - 1);
  }

  private String ranks(int cell) {
    int first = cell * ranksPerCell;
    int last = Math.min(playback.ranks(), first + ranksPerCell) - 1;
    return first == last ? "rank " + first : "ranks " + first + "-" + last;
  }
}
