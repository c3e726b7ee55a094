package dev.gridlock.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gridlock.runtime.nccl.NcclLibrary;
import dev.gridlock.runtime.work.BackendKind;
import dev.gridlock.simulator.engine.Setup;
import dev.gridlock.simulator.engine.Workload;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Finding;
import dev.gridlock.simulator.report.Report;
import dev.gridlock.simulator.report.Verdict;
import dev.gridlock.simulator.trace.RankList;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("gpu")
@Timeout(300)
class NcclBackendTest {
  private static final RunOptions OPTIONS =
      RunOptions.on(BackendKind.NCCL).withTimeout(Duration.ofSeconds(3));

  @BeforeEach
  void needsAGpuAndNccl() {
    Optional<String> refusal = NcclLibrary.refusal(null);
    assumeTrue(refusal.isEmpty(), refusal::orElseThrow);
  }

  @AfterEach
  void noWorkerIsLeft() {
    assertThat(ProcessHandle.current().children()).isEmpty();
  }

  private static Run run(Workload workload) {
    return Runner.run(workload, OPTIONS, _ -> {});
  }

  private static void assertVerified(Run run) {
    assertThat(run.data().example()).isEmpty();
    assertThat(run.data().elements()).isPositive();
    assertThat(Scenarios.report(run).verdict()).isEqualTo(Verdict.HEALTHY);
  }

  @Test
  void everyCallGivesTheRightData() {
    assertVerified(run(Scenarios.setup(3, Scenarios.everyCall("[0, 4099]"))));
  }

  @Test
  void splitsSubsetsStreamsAndDestroys() {
    String text =
        """
        comm = nccl_init(world)
        half = comm.split(rank % 2, key=-rank)
        half.broadcast(count=100, root=1, stream="side")
        sync()
        few = comm.split(None if rank == 0 else 0)
        if rank > 0:
            few.all_gather(count=5)
            few.destroy()
        pair = comm.among(world.split(rank // 2))
        pair.all_reduce(count=33)
        pair.reduce(count=33, root=1)
        pair.reduce_scatter(count=33)
        pair.broadcast(count=33)
        pair.barrier()
        if rank == 2:
            compute(seconds=5)
        world.all_reduce(count=10)
        half.destroy()
        comm.destroy()
        """;

    assertVerified(run(Scenarios.setup(4, text)));
  }

  @ParameterizedTest
  @CsvSource({"pre98,1", "fix98,2"})
  void cudecompHangsOnRanks3And8(String version, String descriptors) {
    Report report =
        Scenarios.report(
            run(
                Scenarios.sample(
                    "cudecomp.grid", Map.of("version", version, "descriptors", descriptors))));

    assertThat(report.verdict()).isEqualTo(Verdict.HANG);
    assertThat(report.culprits()).isEqualTo(RankList.of(3, 8));
  }

  /// The first round lets NCCL connect, which blocks the host. In the second, buffers of new sizes
  /// are allocated, filled and checked while another stream's kernel waits.
  @Test
  void aWaitingKernelHoldsUpNoOtherStream() {
    String text =
        """
        late = nccl_init(world)
        busy = nccl_init(world)
        for step in range(2):
            if rank != 0 or step == 0:
                late.all_reduce(count=8)
            for extra in range(3):
                busy.all_gather(count=3000000 + 1024 * (3 * step + extra), stream=1)
            sync(stream=1)
            world.barrier()
            if rank == 0 and step == 1:
                late.all_reduce(count=8)
            sync()
        """;

    assertVerified(run(Scenarios.setup(3, text)));
  }

  @Test
  void theFixHolds() {
    assertVerified(
        run(Scenarios.sample("cudecomp.grid", Map.of("version", "fix158", "descriptors", "2"))));
  }

  @Test
  void aRingOfSendsHangs() {
    Report report = Scenarios.report(run(Scenarios.setup(3, Scenarios.RING)));

    assertThat(report.findings()).extracting(Finding::cause).containsExactly(Cause.WAIT_CYCLE);
  }

  @Test
  void aKilledWorkerIsTheOnlyDeadRank() {
    Setup setup =
        Scenarios.setup(
            3,
            "comm = nccl_init(world)\nfor step in range(100000):\n    comm.all_reduce(count=8)\n    sync()\n");
    AtomicBoolean killed = new AtomicBoolean();

    Run run =
        Runner.run(
            setup,
            OPTIONS,
            progress -> {
              if (progress.callsCompleted() > 30 && !killed.getAndSet(true)) {
                ProcessHandle.current().children().findAny().orElseThrow().destroyForcibly();
              }
            });

    assertThat(Scenarios.report(run).findings())
        .extracting(Finding::cause)
        .containsExactly(Cause.DEAD_RANK);
    assertThat(Scenarios.report(run).culprits().size()).isEqualTo(1);
  }
}
