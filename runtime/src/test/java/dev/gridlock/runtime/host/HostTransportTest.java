package dev.gridlock.runtime.host;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gridlock.runtime.data.DataCheck;
import dev.gridlock.runtime.data.Payload;
import dev.gridlock.runtime.data.RankCall;
import dev.gridlock.runtime.work.RunThreads;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.Signature;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HostTransportTest {
  /// Scenarios have no gather and scatter, but recorded jobs do.
  @ParameterizedTest
  @CsvSource({"GATHER,21", "SCATTER,21", "ALL_GATHER,63", "REDUCE,7", "COLLECTIVE,0"})
  void eachMemberGetsItsShare(Operation operation, long elements) throws Exception {
    var signature = new Signature(operation, 7, "float8_e4m3fn", "avg", 2, 0, null, null);
    List<DataCheck> checks = new ArrayList<>();
    try (RunThreads threads = new RunThreads()) {
      HostTransport transport = new HostTransport(threads);
      List<Payload> calls = new ArrayList<>();
      for (int position = 0; position < 3; position++) {
        calls.add(
            new Payload(
                    new RankCall(position, 0, 3, position, signature, false),
                    bytes -> transport.allocate(0, bytes))
                .fill());
      }

      transport.exchange(calls, 1, call -> checks.add(call.check()));
    }

    assertThat(checks.stream().reduce(DataCheck::plus)).contains(new DataCheck(elements, 0, ""));
  }
}
