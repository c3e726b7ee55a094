package dev.gridlock.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gridlock.runtime.bench.Benchmark;
import dev.gridlock.runtime.bench.Collective;
import dev.gridlock.runtime.cuda.CudaTransport;
import dev.gridlock.runtime.cuda.Driver;
import dev.gridlock.runtime.cuda.Gpu;
import dev.gridlock.runtime.data.Reduction;
import dev.gridlock.runtime.work.BackendKind;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.report.Verdict;
import dev.gridlock.simulator.trace.DataType;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("gpu")
class CudaBackendTest extends InProcessContract {
  /// Opening the context anew would take most of the time of each small run.
  @BeforeAll
  static void keepTheContextOpen() {
    Driver.gpus().stream().limit(1).forEach(Gpu::retain);
  }

  @AfterAll
  static void closeTheContext() {
    Driver.gpus().stream().limit(1).forEach(Gpu::release);
  }

  @BeforeEach
  void needsAGpu() {
    Optional<String> refusal = CudaTransport.refusal(1);
    assumeTrue(refusal.isEmpty(), refusal::orElseThrow);
  }

  @Override
  BackendKind backend() {
    return BackendKind.CUDA;
  }

  @Test
  void hundredsOfRanksShareTheGpu() {
    assertHealthy(
        run(
            Scenarios.setup(
                200,
                "comm = nccl_init(world)\ncomm.all_reduce(count=999)\ncomm.all_to_all(count=3)\n")));
  }

  @Test
  void largeFansOutAtOddCounts() {
    assertHealthy(
        run(
            Scenarios.setup(
                9,
                "comm = nccl_init(world)\ncomm.broadcast(count=5000001)\ncomm.all_gather(count=700001)\n")));
  }

  /// Few launches, so that it is quick under compute-sanitizer.
  @Test
  void everyPathOfTheKernelWorks() {
    String text =
        """
        comm = nccl_init(world)
        with group():
            for dtype in ["float16", "bfloat16", "float32", "float64", "int32", "int64", "uint8"]:
                for op in ["sum", "prod", "min", "max"]:
                    comm.reduce_scatter(count=4099, dtype=dtype, op=op)
                comm.all_to_all(count=3, dtype=dtype)
            comm.all_reduce(count=500001)
            comm.broadcast(count=2100001)
            comm.barrier()
        """;
    assertHealthy(run(Scenarios.setup(9, text)));
    assertThat(Scenarios.report(run(Scenarios.setup(3, Scenarios.RING))).verdict())
        .isEqualTo(Verdict.HANG);
    var repeated =
        new Benchmark(
            3, List.of(Collective.SENDRECV), List.of(100_000L), DataType.INT32, Reduction.SUM, 3);
    assertHealthy(repeated.run(RunOptions.on(backend()), _ -> {}).run());
  }

  @Test
  void moreStreamsThanTheGpuHoldsAreRefused() {
    String flood =
        """
        comm = nccl_init(world)
        if rank == 0:
            for stream in range(8000):
                comm.send(1, count=1, stream=stream)
        """;

    assertThatThrownBy(() -> run(Scenarios.setup(2, flood)))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("waiting at once");
  }
}
