package dev.gridlock.runtime.cuda;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gridlock.runtime.data.Buffer;
import dev.gridlock.runtime.data.Reduction;
import dev.gridlock.runtime.data.TransferPlan;
import dev.gridlock.runtime.host.HostMemory;
import dev.gridlock.simulator.trace.DataType;
import java.util.Collections;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class TilingTest {
  @Property(tries = 1000, seed = "1")
  void spansCoverATransferOnceWithAlignedAccesses(
      @ForAll DataType type,
      @ForAll @IntRange(min = 1, max = 50_000) int count,
      @ForAll @IntRange(max = 40) int from,
      @ForAll @IntRange(max = 40) int to,
      @ForAll @IntRange(min = 1, max = 12) int destinations) {
    Buffer unused = new HostMemory().allocate(0);
    long source = (long) from * type.bytes();
    var transfer =
        new TransferPlan.Transfer(
            List.of(new TransferPlan.BufferOffset(unused, source)),
            Collections.nCopies(
                destinations, new TransferPlan.BufferOffset(unused, (long) to * type.bytes())),
            (long) count * type.bytes());

    Tiling tiling = new Tiling(new TransferPlan(type, Reduction.SUM, List.of(transfer)), 100_000);

    long covered = 0;
    long tiles = 0;
    for (Tiling.Span span : tiling.spans()) {
      TransferPlan.Transfer stretch = span.transfer();
      assertThat(span.firstTile()).isEqualTo(tiles);
      assertThat(stretch.offsets()).allMatch(at -> at.offset() % span.width() == 0);
      assertThat(stretch.bytes() % span.width()).isZero();
      tiles += Math.ceilDiv(stretch.bytes(), span.tileBytes());
      if (!stretch.destinations().isEmpty()) {
        assertThat(stretch).isEqualTo(transfer.slice(covered, covered + stretch.bytes()));
        covered += stretch.bytes();
      }
    }
    assertThat(covered).isEqualTo(transfer.bytes());
    assertThat(tiling.tiles()).isEqualTo(tiles);
  }
}
