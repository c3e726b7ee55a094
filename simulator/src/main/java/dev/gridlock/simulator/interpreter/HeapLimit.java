package dev.gridlock.simulator.interpreter;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.scenario.code.ValueException;

/// Refuses a scenario that outgrows the heap. Java itself would collect garbage for minutes first.
final class HeapLimit {
  private static final long HEAP = Runtime.getRuntime().maxMemory();
  private static final long FULL = HEAP / 5 * 4;

  /// Less work than this in a rank's first turn is not worth a collection to measure.
  private static final long HEAVY_TURN = 1_000_000;

  /// Ranks may differ, so only a forecast of several heaps counts.
  private static final int MARGIN = 4;

  private long nextCollection = FULL;
  private int started;
  private long spentBefore;
  private long afterFirstRank;
  private boolean doomed;

  /// All ranks run the same text, so what the second keeps tells what the rest will.
  void startTurn(int rank, int ranks, long spent) {
    if (rank != started || started > 2) {
      return;
    }
    started++;
    if (spent - spentBefore >= HEAVY_TURN && used() * ranks > MARGIN * HEAP) {
      long live = live();
      doomed = afterFirstRank > 0 && (live - afterFirstRank) * ranks > MARGIN * HEAP;
      afterFirstRank = live;
    }
    spentBefore = spent;
  }

  void check() {
    if (!doomed && used() >= nextCollection) {
      long live = live();
      doomed = live > FULL;
      nextCollection = Math.max(FULL, live + HEAP / 20);
    }
    if (doomed) {
      throw new ValueException(
          "the ranks need more than the " + Words.bytes(HEAP) + " of memory that Gridlock may use",
          "use shorter lists or fewer ranks, or allow more with GRIDLOCK_JAVA_OPTIONS=-Xmx64g");
    }
  }

  private static long live() {
    System.gc();
    return used();
  }

  private static long used() {
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }
}
