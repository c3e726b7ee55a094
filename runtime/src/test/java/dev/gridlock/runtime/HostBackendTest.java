package dev.gridlock.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gridlock.runtime.work.BackendKind;
import dev.gridlock.simulator.engine.Setup;
import dev.gridlock.simulator.layout.Grid;
import dev.gridlock.simulator.layout.Layout;
import dev.gridlock.simulator.report.Report;
import dev.gridlock.simulator.report.Verdict;
import dev.gridlock.simulator.scenario.Scenario;
import dev.gridlock.simulator.store.TraceFile;
import dev.gridlock.simulator.trace.Ending;
import dev.gridlock.simulator.trace.RankState;
import dev.gridlock.simulator.trace.Roster;
import dev.gridlock.simulator.trace.Schedule;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HostBackendTest extends InProcessContract {
  @Override
  BackendKind backend() {
    return BackendKind.HOST;
  }

  @ParameterizedTest
  @CsvSource({
    "mscclpp-all-gather, closing, relaxed",
    "mscclpp-all-gather, closing, release",
    "nvshmem-teams, max_teams, 26",
    "nvshmem-teams, max_teams, 416",
    "nvshmem-one-returns, agree, false"
  })
  void teamsAndSignalsGiveTheSimulatorsReportOnRealThreads(
      String sample, String name, String value) {
    Setup setup = Scenarios.sample(sample + ".grid", Map.of(name, value));
    Run run =
        Runner.run(setup, RunOptions.on(backend()).withTimeout(Duration.ofMillis(50)), _ -> {});
    Agreement agreement = Scenarios.agreement(setup, run);
    assertThat(agreement.observed()).isEqualTo(agreement.predicted());
    assertThat(run.stress()).isEmpty();
  }

  @Test
  void aWaitThatNobodySignalsReallyHangs() {
    Setup setup =
        Scenarios.setup(
            3,
            "flag = semaphore()\nif rank != 1:\n    flag.signal((rank + 1) % 3)\nflag.wait((rank - 1) % 3)");
    Report report =
        Scenarios.report(
            Runner.run(
                setup, RunOptions.on(backend()).withTimeout(Duration.ofMillis(50)), _ -> {}));
    assertThat(report.verdict()).isEqualTo(Verdict.HANG);
    assertThat(report.culprits()).hasToString("1");
  }

  @Test
  void ncclRefusesSignals() {
    Setup setup = Scenarios.sample("signal-litmus.grid", Map.of());
    assertThatThrownBy(() -> Runner.run(setup, RunOptions.on(BackendKind.NCCL), _ -> {}))
        .hasMessageContaining("NCCL has no teams, buffers or signals");
  }

  @Test
  void theCheckpointHoldsTheTraceWhileTheRunGoesOn(@TempDir Path folder) {
    Path file = folder.resolve("run.trace");
    Setup setup = Scenarios.setup(2, "if rank == 0:\n    compute(seconds=3600)\nworld.barrier()\n");

    Runner.run(
        setup,
        RunOptions.on(backend()).withCheckpoint(file),
        _ -> {
          if (Files.exists(file) && TraceFile.load(file).calls().size() == 2) {
            Thread.currentThread().interrupt();
          }
        });

    Roster roster = TraceFile.load(file).roster();
    assertThat(List.of(roster.state(0), roster.state(1)))
        .containsExactly(RankState.RUNNING, RankState.BLOCKED);
  }

  @Test
  void choicesAreForcedAndStreamsKeepTheirOrder() {
    Setup setup =
        new Setup(
            Scenario.compile(
                "order.grid",
                """
    gpus = nccl_init(world)
    gpus.gather(count=8, dtype="complex64")
    wait(compute(ms=1, stream=0))
    assert wait(world.iscan(1, count=4)) == rank + 1
    world.all_gather(counts=[1, 2, 3])
    if rank == 0:
        assert world.probe(ANY, tag=ANY) == [2, 2], "the lower rank came first"
        requests = [world.irecv(ANY, count=4, tag=ANY) for i in range(2)]
        assert waitany(requests) == 1
        assert wait(requests) == [2, 1]
    else:
        compute(ms=20 * rank)
        world.send(0, rank, count=4, tag=rank)
    """),
            Layout.of(Grid.of(3, 1), 4),
            Map.of());
    RunOptions host = new RunOptions(BackendKind.HOST, null, null, null, null);
    Run run = Runner.run(setup.withSchedule(Schedule.parse("0:2,2,1,1")), host, _ -> {});
    assertThat(run.trace().ending()).isEqualTo(Ending.PROGRESSED);
    assertThat(run.data().elements()).isPositive();
    assertThat(run.data().wrong()).isZero();
  }
}
