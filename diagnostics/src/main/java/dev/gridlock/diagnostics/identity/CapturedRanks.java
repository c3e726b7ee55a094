package dev.gridlock.diagnostics.identity;

import dev.gridlock.diagnostics.capture.CaptureFile;
import dev.gridlock.diagnostics.capture.Definition;
import dev.gridlock.diagnostics.evidence.Emitter;
import dev.gridlock.simulator.layout.Grid;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/// Gives each capture file of a launch its rank.
public final class CapturedRanks {
  private CapturedRanks() {}

  public static Emitter emitter(CaptureFile captureFile, int rank) {
    return Emitter.NOBODY
        .withHost(captureFile.header().host())
        .withPid(captureFile.header().pid())
        .withRank(rank)
        .withChannel(captureFile.file());
  }

  /// A process that was told no rank has the one in its largest NCCL communicator, or a free one.
  public static SortedMap<Integer, CaptureFile> numbered(List<CaptureFile> launch) {
    SortedMap<Integer, CaptureFile> byRank = new TreeMap<>();
    List<CaptureFile> rest = new ArrayList<>();
    for (CaptureFile captureFile : launch) {
      int rank =
          captureFile.header().rank() >= 0
              ? captureFile.header().rank()
              : largestSeat(captureFile)
                  .filter(seat -> seat.size() >= launch.size() && seat.key() < seat.size())
                  .map(Definition.Seat::key)
                  .orElse(-1);
      if (rank < 0 || byRank.putIfAbsent(rank, captureFile) != null) {
        rest.add(captureFile);
      }
    }
    Iterator<Integer> free =
        IntStream.iterate(0, rank -> rank + 1).filter(rank -> !byRank.containsKey(rank)).iterator();
    rest.forEach(captureFile -> byRank.put(free.next(), captureFile));
    return byRank;
  }

  /// How many ranks the job has, as far as this capture file knows.
  static int size(CaptureFile captureFile) {
    return captureFile.header().size() > 0
        ? captureFile.header().size()
        : largestSeat(captureFile).map(Definition.Seat::size).orElse(0);
  }

  private static Optional<Definition.Seat> largestSeat(CaptureFile captureFile) {
    return captureFile
        .facts()
        .all(Definition.Seat.class)
        .filter(seat -> seat.size() <= Grid.MAX_RANKS)
        .max(Comparator.comparingInt(Definition.Seat::size));
  }
}
