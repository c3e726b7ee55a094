package dev.gridlock.simulator.trace;

import static org.assertj.core.api.Assertions.assertThat;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VectorClockTest {
  @ParameterizedTest
  @ValueSource(ints = {1, 16, 300, 5_000})
  void everyClockKeepsTheValueThatAnArrayWouldHave(int threads) {
    Random random = new Random(threads);
    List<VectorClock> clocks = new ArrayList<>(List.of(VectorClock.EMPTY));
    List<int[]> expected = new ArrayList<>(List.of(new int[threads]));
    for (int time = 1; time < 600; time++) {
      int one = random.nextInt(clocks.size());
      int other = random.nextInt(clocks.size());
      int[] times = expected.get(one).clone();
      int thread = random.nextInt(threads);
      switch (random.nextInt(3)) {
        case 0 -> {
          times[thread] = time;
          clocks.add(clocks.get(one).with(thread, time));
        }
        case 1 -> {
          IntArrayList stamps = new IntArrayList();
          for (int step = 0; step < 5; step++) {
            int near = (thread + random.nextInt(40)) % threads;
            stamps.add(near);
            stamps.add(random.nextInt(time + 1));
            times[near] = Math.max(times[near], stamps.topInt());
          }
          clocks.add(clocks.get(one).withAll(stamps));
        }
        default -> {
          Arrays.setAll(times, each -> Math.max(times[each], expected.get(other)[each]));
          clocks.add(clocks.get(one).join(clocks.get(other)));
        }
      }
      expected.add(times);
    }
    for (int clock = 0; clock < clocks.size(); clock++) {
      assertThat(IntStream.range(0, threads).map(clocks.get(clock)::get).toArray())
          .isEqualTo(expected.get(clock));
    }
  }
}
