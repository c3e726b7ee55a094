package dev.gridlock.runtime.bench;

import static java.util.stream.Collectors.joining;

import dev.gridlock.runtime.Run;
import dev.gridlock.runtime.RunOptions;
import dev.gridlock.runtime.Runner;
import dev.gridlock.runtime.cuda.CopyBandwidth;
import dev.gridlock.runtime.data.Reduction;
import dev.gridlock.runtime.driver.BenchmarkHook;
import dev.gridlock.runtime.driver.Progress;
import dev.gridlock.runtime.work.BackendKind;
import dev.gridlock.runtime.work.CallResult;
import dev.gridlock.simulator.engine.Setup;
import dev.gridlock.simulator.layout.Grid;
import dev.gridlock.simulator.layout.Layout;
import dev.gridlock.simulator.scenario.Scenario;
import dev.gridlock.simulator.trace.DataType;
import dev.gridlock.simulator.trace.Signature;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.Consumer;

/// A sweep over collectives and sizes.
///
/// @param sizes of a rank's larger buffer, in bytes
/// @param iterations timed calls for each size, or 0 for a number that suits the size
public record Benchmark(
    int ranks,
    List<Collective> collectives,
    List<Long> sizes,
    DataType type,
    Reduction reduction,
    int iterations) {
  /// nccl-tests rounds shares down to this, too.
  private static final int SHARE_BYTES = 16;

  /// What was measured.
  ///
  /// @param timings fewer than were asked for if the run hung or was interrupted
  /// @param copyBandwidth of a device-to-device copy in GB/s, read plus written, on `cuda`
  public record Result(Run run, List<Timing> timings, OptionalDouble copyBandwidth) {}

  public Result run(RunOptions options, Consumer<Progress> observer) {
    Stopwatch stopwatch = new Stopwatch();
    Setup setup =
        new Setup(
            Scenario.compile("bench", scenario()), Layout.of(Grid.of(ranks, 1), ranks), Map.of());
    Run run = Runner.run(setup, options, observer, stopwatch);
    OptionalDouble copy =
        run.backend() == BackendKind.CUDA && !run.interrupted()
            ? OptionalDouble.of(CopyBandwidth.measure())
            : OptionalDouble.empty();
    return new Result(run, List.copyOf(stopwatch.timings.values()), copy);
  }

  private String scenario() {
    return collectives.stream()
        .flatMap(
            collective ->
                sizes.stream()
                    .map(size -> collective.call(count(collective, size), type, reduction)))
        .distinct()
        .map(call -> call + "sync()\nworld.barrier()\n")
        .collect(joining("", "comm = nccl_init(world)\n", ""));
  }

  private long count(Collective collective, long size) {
    long share = size / collective.shares(ranks);
    return Math.max(
        1,
        (share < size && share > SHARE_BYTES ? share - share % SHARE_BYTES : share) / type.bytes());
  }

  /// The run calls it under its lock.
  private final class Stopwatch implements BenchmarkHook {
    final Map<List<?>, Timing> timings = new LinkedHashMap<>();

    @Override
    public int rounds(BackendKind backend, Signature signature) {
      if (iterations > 0) {
        return iterations;
      }
      long bytes =
          signature.count()
              * Collective.of(signature.operation()).shares(ranks)
              * type.bytes()
              * ranks;
      return switch (backend) {
        case CUDA -> Math.clamp((1L << 40) / bytes, 20, 4000);
        case NCCL -> 20;
        case HOST, AUTO -> Math.clamp((128L << 20) / bytes, 3, 200);
      };
    }

    @Override
    public void measured(Signature signature, CallResult result) {
      int rounds = result.rounds();
      Collective collective = Collective.of(signature.operation());
      Timing timing =
          new Timing(
              collective,
              ranks,
              signature.count(),
              type,
              rounds,
              result.nanos() / 1e3 / rounds,
              result.check().wrong());
      timings.merge(List.of(collective, signature.count()), timing, Timing::with);
    }
  }
}
