package dev.gridlock.runtime.driver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gridlock.runtime.data.RankCall;
import dev.gridlock.simulator.engine.Setup;
import dev.gridlock.simulator.scenario.Scenario;
import dev.gridlock.simulator.trace.Counts;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.Signature;
import org.junit.jupiter.api.Test;

class ReceiveCountsTest {
  private static RankCall uneven(int position, long... sends) {
    return new RankCall(
        0,
        0,
        2,
        position,
        new Signature(Operation.ALL_TO_ALL, -1, "float32", "", -1, 0, Counts.of(sends), null),
        false);
  }

  @Test
  void aRankReceivesWhatItsPeersSendInTheSameRound() {
    String text =
        """
        layout(grid="2x1")
        comm = nccl_init(world)
        for step in range(2):
            comm.all_to_all(counts=[1 + step, 10 * (rank + 1)])
        """;
    ReceiveCounts counts = new ReceiveCounts(Setup.of(Scenario.compile("test.grid", text)));

    assertThat(counts.complete(1, uneven(1, 1, 20)).signature().receives())
        .isEqualTo(Counts.of(10, 20));
    assertThat(counts.complete(0, uneven(0, 1, 10)).signature().receives())
        .isEqualTo(Counts.of(1, 1));
    assertThat(counts.complete(0, uneven(0, 2, 10)).signature().receives())
        .isEqualTo(Counts.of(2, 2));
    assertThatThrownBy(() -> counts.complete(0, uneven(0, 3, 10)))
        .hasMessageContaining("recv_counts");
  }
}
