package dev.gridlock.runtime.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.gridlock.runtime.host.HostBuffer;
import dev.gridlock.runtime.host.HostMemory;
import dev.gridlock.simulator.trace.DataType;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.Signature;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PayloadTest {
  private final HostMemory memory = new HostMemory();

  private List<Payload> members(int quorum, Signature signature) throws InterruptedException {
    List<Payload> members = new ArrayList<>();
    for (int position = 0; position < quorum; position++) {
      members.add(
          new Payload(
                  new RankCall(position, 7, quorum, position, signature, false), memory::allocate)
              .fill());
    }
    return members;
  }

  private static MemorySegment segment(Buffer buffer) {
    return ((HostBuffer) buffer).segment();
  }

  @ParameterizedTest
  @EnumSource(DataType.class)
  void aResultThatNeverArrivesIsWrongEverywhere(DataType type) throws InterruptedException {
    Payload member =
        members(3, Signature.of(Operation.ALL_GATHER, 100_000, type.toString())).getFirst();

    assertThat(member.check().wrong()).isEqualTo(300_000);
  }

  @Test
  void oneWrongElementIsCountedAndNamed() throws InterruptedException {
    List<Payload> pair = members(2, Signature.of(Operation.BROADCAST, 200_000, "int32"));
    MemorySegment output =
        segment(pair.getLast().output()).copyFrom(segment(pair.getFirst().input()));
    assertThat(pair.getLast().check()).isEqualTo(new DataCheck(200_000, 0, ""));

    Elements.set(DataType.INT32, output, 123_456, 1000);

    assertThat(pair.getLast().check().wrong()).isEqualTo(1);
    assertThat(pair.getLast().check().example())
        .startsWith("element 123,456 is 1000.0 and should be");
  }

  @Test
  void anAllGatherExpectsTheInputsInTheOrderOfTheSeats() throws InterruptedException {
    List<Payload> pair = members(2, Signature.of(Operation.ALL_GATHER, 1000, "uint8"));
    MemorySegment output = segment(pair.getFirst().output());
    for (int first : new int[] {0, 1}) {
      output.copyFrom(segment(pair.get(first).input()));
      output.asSlice(1000).copyFrom(segment(pair.get(1 - first).input()));

      assertThat(pair.getFirst().check().wrong()).isCloseTo(first * 2000L, within(50L));
    }
  }

  @Test
  void aSumThatLacksOneMemberIsWrong() throws InterruptedException {
    List<Payload> members = members(12, Signature.of(Operation.ALL_REDUCE, 1000, "float32"));
    Payload receiver = members.getFirst();
    for (int summed : new int[] {12, 11}) {
      for (int index = 0; index < 1000; index++) {
        double sum = 0;
        for (Payload member : members.subList(0, summed)) {
          sum += Elements.get(DataType.FLOAT32, segment(member.input()), index);
        }
        Elements.set(DataType.FLOAT32, segment(receiver.output()), index, sum);
      }

      assertThat(receiver.check().wrong()).isEqualTo(summed == 12 ? 0 : 1000);
    }
  }

  /// Whole numbers up to 256 are exact in bfloat16, and up to 255 fit a byte.
  @Property(tries = 200, seed = "1")
  void noOrderOfReductionLeavesTheExactRange(
      @ForAll @IntRange(min = 1, max = 4096) int quorum,
      @ForAll @IntRange(max = TestPattern.PERIOD - 1) int index,
      @ForAll DataType type,
      @ForAll boolean product) {
    var signature =
        new Signature(
            Operation.ALL_REDUCE, 1, type.toString(), product ? "prod" : "sum", -1, 0, null, null);
    TestPattern fill = new TestPattern(new RankCall(0, 3, quorum, 0, signature, false));
    LongStream magnitudes =
        IntStream.range(0, quorum)
            .mapToLong(
                position ->
                    Math.abs(
                        fill.sent(position, new Segment.Label(Segment.ALL, Segment.ALL), index)));

    assertThat(product ? magnitudes.reduce(1, Math::multiplyExact) : magnitudes.sum())
        .isBetween(1L, 255L);
  }
}
