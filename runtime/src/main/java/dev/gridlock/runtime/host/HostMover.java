package dev.gridlock.runtime.host;

import dev.gridlock.runtime.data.Elements;
import dev.gridlock.runtime.data.Reduction;
import dev.gridlock.runtime.data.TransferPlan;
import dev.gridlock.simulator.trace.DataType;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/// Carries out a plan on the host's processors.
final class HostMover {
  /// Small enough to stay in the cache from the first source to the last destination.
  private static final int TILE_BYTES = 1 << 15;

  private HostMover() {}

  static void carryOut(TransferPlan plan) throws InterruptedException {
    for (TransferPlan.Transfer transfer : plan.transfers()) {
      if (Thread.interrupted()) {
        throw new InterruptedException();
      }
      LongStream.range(0, Math.ceilDiv(transfer.bytes(), TILE_BYTES))
          .parallel()
          .forEach(tile -> move(plan, transfer, tile * TILE_BYTES));
    }
  }

  private static void move(TransferPlan plan, TransferPlan.Transfer transfer, long start) {
    int bytes = (int) Math.min(TILE_BYTES, transfer.bytes() - start);
    List<MemorySegment> sources =
        transfer.sources().stream().map(place -> tile(place, start, bytes)).toList();
    MemorySegment result = sources.size() == 1 ? sources.getFirst() : reduce(plan, sources, bytes);
    for (TransferPlan.BufferOffset destination : transfer.destinations()) {
      tile(destination, start, bytes).copyFrom(result);
    }
  }

  private static MemorySegment reduce(TransferPlan plan, List<MemorySegment> sources, int bytes) {
    DataType type = plan.type();
    Reduction reduction = plan.reduction();
    double[] values = new double[bytes / type.bytes()];
    Arrays.setAll(values, index -> Elements.get(type, sources.getFirst(), index));
    for (MemorySegment source : sources.subList(1, sources.size())) {
      for (int index = 0; index < values.length; index++) {
        values[index] = reduction.apply(values[index], Elements.get(type, source, index));
      }
    }
    MemorySegment result =
        MemorySegment.ofArray(new long[Math.ceilDiv(bytes, Long.BYTES)]).asSlice(0, bytes);
    for (int index = 0; index < values.length; index++) {
      Elements.set(type, result, index, values[index]);
    }
    return result;
  }

  private static MemorySegment tile(TransferPlan.BufferOffset place, long start, int bytes) {
    return ((HostBuffer) place.buffer()).segment().asSlice(place.offset() + start, bytes);
  }
}
