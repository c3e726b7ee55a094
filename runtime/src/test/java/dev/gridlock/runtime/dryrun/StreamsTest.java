package dev.gridlock.runtime.dryrun;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Signature;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class StreamsTest {
  private final List<Streams.Ended> ended = new ArrayList<>();

  private Streams among(int size) {
    ended.clear();
    Communicator world =
        new Communicator(
            "world",
            Communicator.Kind.DEVICE,
            RankList.range(0, size),
            Communicator.NONE,
            Communicator.Membership.KNOWN);
    return new Streams(List.of(world), ended::add);
  }

  private static Post post(int number, Operation operation, int peer, long value) {
    ByteBuffer share = ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN).putLong(0, value);
    Signature signature = Signature.of(operation, 1, "int64");
    return new Post(number, 0, 1, peer, signature, false, false, false, List.of(share));
  }

  @Test
  void theOrderInWhichRanksArriveChangesNoResult() {
    Random random = new Random(16);
    for (int round = 0; round < 200; round++) {
      int size = 1 + random.nextInt(6);
      Streams streams = among(size);
      List<Integer> turns = new ArrayList<>();
      for (int rank = 0; rank < size; rank++) {
        turns.addAll(Collections.nCopies(5, rank));
      }
      Collections.shuffle(turns, random);
      int[] made = new int[size];
      for (int rank : turns) {
        int number = made[rank]++;
        streams.post(rank, List.of(post(number, Operation.ALL_REDUCE, -1, rank + number)));
      }

      assertThat(ended).hasSize(5 * size);
      for (Streams.Ended call : ended) {
        assertThat(call.result().values().getLong(0))
            .isEqualTo(size * (size - 1) / 2 + size * call.number());
      }
    }
  }

  @Test
  void twoRanksThatSendFirstGetThroughOnlyInABatch() {
    for (boolean batched : List.of(false, true)) {
      Streams streams = among(2);
      for (int rank = 0; rank < 2; rank++) {
        Post send = post(0, Operation.SEND, 1 - rank, rank);
        Post receive = post(1, Operation.RECV, 1 - rank, 0);
        streams.post(rank, batched ? List.of(send, receive) : List.of(send));
        if (!batched) {
          streams.post(rank, List.of(receive));
        }
      }

      assertThat(ended).hasSize(batched ? 4 : 0);
    }
  }
}
