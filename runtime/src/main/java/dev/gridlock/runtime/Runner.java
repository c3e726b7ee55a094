package dev.gridlock.runtime;

import dev.gridlock.runtime.cuda.CudaTransport;
import dev.gridlock.runtime.cuda.Stress;
import dev.gridlock.runtime.data.DataCheck;
import dev.gridlock.runtime.driver.BenchmarkHook;
import dev.gridlock.runtime.driver.Progress;
import dev.gridlock.runtime.driver.RankDriver;
import dev.gridlock.runtime.driver.RunState;
import dev.gridlock.runtime.driver.TraceSnapshots;
import dev.gridlock.runtime.driver.Watchdog;
import dev.gridlock.runtime.work.Backend;
import dev.gridlock.runtime.work.BackendKind;
import dev.gridlock.runtime.work.RunThreads;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.engine.Setup;
import dev.gridlock.simulator.engine.Workload;
import dev.gridlock.simulator.ordering.Handshake;
import dev.gridlock.simulator.trace.Ending;
import dev.gridlock.simulator.trace.Strength;
import dev.gridlock.simulator.trace.Trace;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/// Runs a scenario, or replays a trace, for real.
public final class Runner {
  private static final int MOST_STRESSED = 16;

  private Runner() {}

  /// Returns when every rank has ended, or nothing has happened for the timeout. No thread, process
  /// or GPU memory of the run is left.
  ///
  /// An interrupt ends the run early. It is consumed, and shows as [Run#interrupted].
  ///
  /// @param observer called on this thread, about twenty times a second
  /// @throws InputException if the backend cannot run here, or the scenario has a mistake
  public static Run run(Workload workload, RunOptions options, Consumer<Progress> observer) {
    return run(workload, options, observer, BenchmarkHook.NONE);
  }

  public static Run run(
      Workload workload, RunOptions options, Consumer<Progress> observer, BenchmarkHook benchmark) {
    Run run = execute(workload, suited(options, workload), observer, benchmark);
    if (run.backend() != BackendKind.CUDA || run.interrupted()) {
      return run;
    }
    // The stress test runs after the ranks have ended, since their load would skew its counts.
    List<Stress.Result> stress =
        Stress.of(
            Handshake.in(run.trace()).stream()
                .filter(handshake -> handshake.distance() != Strength.Reach.BLOCK)
                .limit(MOST_STRESSED)
                .toList());
    return new Run(
        run.trace(),
        run.backend(),
        run.description(),
        run.sharedGpus(),
        run.data(),
        run.elapsed(),
        Thread.interrupted(),
        stress);
  }

  /// NCCL has neither teams nor signals.
  private static RunOptions suited(RunOptions options, Workload workload) {
    if (!(workload instanceof Setup setup && setup.usesTeamsOrMemory())) {
      return options;
    }
    return switch (options.backend()) {
      case HOST, CUDA -> options;
      case AUTO ->
          new RunOptions(
              options.launcher() == null && CudaTransport.refusal(workload.ranks()).isEmpty()
                  ? BackendKind.CUDA
                  : BackendKind.HOST,
              options.timeout(),
              options.ncclLibrary(),
              options.launcher(),
              options.checkpoint());
      case NCCL ->
          throw new InputException(
              "NCCL has no teams, buffers or signals, so the nccl backend cannot run this scenario. `--backend cuda` tries its signals on a GPU, and `--backend host` needs none");
    };
  }

  private static Run execute(
      Workload workload, RunOptions options, Consumer<Progress> observer, BenchmarkHook benchmark) {
    Backends.checkSize(workload.ranks());
    RunThreads threads = new RunThreads();
    RunState runState = new RunState(workload, threads, benchmark);
    // Resources close in reverse, so the threads end before the backend takes their memory away.
    try (Backend backend = Backends.start(workload.ranks(), options, threads, runState);
        threads) {
      long start = System.nanoTime();
      new RankDriver(workload, runState, backend, threads).start();
      boolean interrupted = false;
      try {
        new Watchdog(runState, threads, backend.kind(), options.timeoutOn(backend.kind()))
            .watch(
                options.checkpoint() == null
                    ? observer
                    : new TraceSnapshots(runState, options.checkpoint()).andThen(observer));
      } catch (InterruptedException _) {
        interrupted = true;
      }
      Duration elapsed = Duration.ofNanos(System.nanoTime() - start);
      Trace trace = runState.finish(backend.kind(), interrupted ? Ending.UNKNOWN : Ending.STOPPED);
      return new Run(
          trace,
          backend.kind(),
          backend.description(),
          backend.sharesGpus(),
          runState.data(),
          elapsed,
          interrupted,
          List.of());
    } catch (InterruptedException _) {
      BackendKind none =
          options.backend() == BackendKind.AUTO ? BackendKind.HOST : options.backend();
      return new Run(
          runState.finish(none, Ending.UNKNOWN),
          none,
          "no rank had started",
          false,
          DataCheck.NOTHING,
          Duration.ZERO,
          true,
          List.of());
    } finally {
      threads.close();
    }
  }
}
