package dev.gridlock.runtime.cuda;

import dev.gridlock.runtime.data.TransferPlan;
import java.util.ArrayList;
import java.util.List;

/// A plan cut into tiles, the stretches that one block of the kernel moves at a time.
final class Tiling {
  private static final int PACK = 16;

  /// What the threads of a block load at once: `ROW_BYTES` in tile.cuh.
  private static final int ROW = 256 * PACK;

  /// `COPY_ROWS` in tile.cuh.
  private static final int COPY_ROWS = 4;

  private static final int PREFETCH_ROWS = 8;

  /// What one warp stores at once. Straddling this costs up to a fifth of the bandwidth.
  private static final int LINE = 32 * PACK;

  /// From this many destinations on, a copy gains from reading in bursts.
  private static final int WIDE_FAN = 8;

  /// A stretch of a transfer that is moved in one way: `Transfer` in control_block.cuh.
  ///
  /// @param width the bytes of each access
  record Span(TransferPlan.Transfer transfer, int width, int tileBytes, int firstTile) {}

  private final TransferPlan plan;
  private final List<Span> spans = new ArrayList<>();
  private int tiles;

  /// Cuts the plan for a GPU whose second-level cache has this size.
  Tiling(TransferPlan plan, long cacheBytes) {
    this.plan = plan;
    long burstBytes = Long.highestOneBit(Math.max(cacheBytes / 6, ROW));
    long bytes = plan.transfers().stream().mapToLong(TransferPlan.Transfer::bytes).sum();
    if (bytes >= burstBytes && plan.transfers().stream().allMatch(Tiling::fansOut)) {
      cutInBursts(burstBytes);
    } else {
      plan.transfers().forEach(this::cut);
    }
  }

  TransferPlan plan() {
    return plan;
  }

  List<Span> spans() {
    return spans;
  }

  /// At least one, so that a barrier has a block to complete it.
  int tiles() {
    return Math.max(1, tiles);
  }

  private static boolean fansOut(TransferPlan.Transfer transfer) {
    return transfer.sources().size() == 1 && transfer.destinations().size() >= WIDE_FAN;
  }

  /// Memory is slow to turn from writing to reading, and a trickle of reads among many writes costs
  /// a tenth of the bandwidth. So each stretch of the sources is first brought into the cache.
  private void cutInBursts(long burstBytes) {
    List<TransferPlan.Transfer> burst = new ArrayList<>();
    long gathered = 0;
    for (TransferPlan.Transfer transfer : plan.transfers()) {
      for (long start = 0; start < transfer.bytes(); start += burstBytes) {
        TransferPlan.Transfer stretch =
            transfer.slice(start, Math.min(start + burstBytes, transfer.bytes()));
        if (gathered + stretch.bytes() > burstBytes) {
          burst.forEach(this::cut);
          burst.clear();
          gathered = 0;
        }
        add(new TransferPlan.Transfer(stretch.sources(), List.of(), stretch.bytes()), 1);
        burst.add(stretch);
        gathered += stretch.bytes();
      }
    }
    burst.forEach(this::cut);
  }

  /// Buffers start on a line, so offsets tell how addresses are aligned.
  private void cut(TransferPlan.Transfer transfer) {
    int element = plan.type().bytes();
    boolean fansIn = transfer.sources().size() > transfer.destinations().size();
    long offset = (fansIn ? transfer.sources() : transfer.destinations()).getFirst().offset();
    boolean inStep = transfer.offsets().stream().allMatch(at -> (at.offset() - offset) % PACK == 0);
    if (!inStep || transfer.bytes() < PACK) {
      add(transfer, element);
      return;
    }
    long firstPack = -offset & (PACK - 1);
    long firstLine = transfer.bytes() > ROW ? -offset & (LINE - 1) : firstPack;
    long packsEnd = transfer.bytes() - (transfer.bytes() - firstPack) % PACK;
    add(transfer.slice(0, firstPack), element);
    add(transfer.slice(firstPack, firstLine), PACK);
    add(transfer.slice(firstLine, packsEnd), PACK);
    add(transfer.slice(packsEnd, transfer.bytes()), element);
  }

  private void add(TransferPlan.Transfer transfer, int width) {
    if (transfer.bytes() > 0) {
      int rows =
          switch (transfer.sources().size() + transfer.destinations().size()) {
            case 1 -> PREFETCH_ROWS;
            case 2 -> COPY_ROWS;
            default -> 1;
          };
      spans.add(new Span(transfer, width, rows * ROW, tiles));
      tiles = Math.toIntExact(tiles + Math.ceilDiv(transfer.bytes(), rows * ROW));
    }
  }
}
