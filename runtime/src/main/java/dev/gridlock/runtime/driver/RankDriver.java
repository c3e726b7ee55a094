package dev.gridlock.runtime.driver;

import dev.gridlock.runtime.work.Backend;
import dev.gridlock.runtime.work.BackendKind;
import dev.gridlock.runtime.work.RankCommand;
import dev.gridlock.runtime.work.RunThreads;
import dev.gridlock.simulator.engine.Replay;
import dev.gridlock.simulator.engine.Workload;
import dev.gridlock.simulator.step.Step;
import dev.gridlock.simulator.trace.Calls;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Gives every rank a host thread, which runs its program and really blocks where that does.
public final class RankDriver {
  private final RunState runState;
  private final Backend backend;
  private final RunThreads threads;
  private final @Nullable NcclCommunicators nccl;
  private final LaunchBuilder launches;

  public RankDriver(Workload workload, RunState runState, Backend backend, RunThreads threads) {
    this.runState = runState;
    this.backend = backend;
    this.threads = threads;
    this.nccl =
        backend.kind() == BackendKind.NCCL
            ? new NcclCommunicators(runState, backend, threads)
            : null;
    this.launches = new LaunchBuilder(workload, runState, backend.kind(), nccl);
    if (nccl != null && workload instanceof Replay replay) {
      nccl.adopt(replay.trace());
    }
  }

  public void start() {
    IntStream.range(0, runState.ranks()).forEach(rank -> threads.start(() -> runRank(rank)));
  }

  private void runRank(int rank) throws InterruptedException {
    if (nccl != null) {
      nccl.createAdopted(rank);
    }
    // Launches are handed over when the host thread next blocks. A dying rank's last calls then
    // start or not regardless of thread timing. Real NCCL is called at once, as it may block the
    // host.
    List<RankCommand.Launch> held = new ArrayList<>();
    while (true) {
      Step step;
      synchronized (runState) {
        step = runState.advance(rank);
        if (step instanceof Step.Issue issue) {
          held.addAll(launches.of(issue));
        }
      }
      if (step instanceof Step.Exit exit) {
        if (exit.dead()) {
          backend.kill(rank);
        }
        return;
      }
      if (nccl != null || !(step instanceof Step.Issue issue) || blocksHost(issue)) {
        for (RankCommand.Launch launch : held) {
          perform(rank, launch);
        }
        held.clear();
      }
      if (step instanceof Step.Stall) {
        return;
      }
      block(rank, step);
    }
  }

  private boolean blocksHost(Step.Issue issue) {
    return runState.read(run -> run.calls().lane(issue.first()) == Calls.HOST);
  }

  private void perform(int rank, RankCommand.Launch launch) throws InterruptedException {
    if (nccl == null || !nccl.create(rank, launch)) {
      backend.perform(rank, launch);
    }
  }

  private void block(int rank, Step step) throws InterruptedException {
    switch (step) {
      case Step.Issue issue when blocksHost(issue) -> runState.await(rank, issue.first());
      case Step.Await await -> {
        for (int call : await.awaited()) {
          runState.await(rank, call);
        }
        if (nccl != null) {
          nccl.destroy(rank, await.call());
        }
        runState.complete(await.call());
      }
      case Step.Compute compute -> {
        // The thread stays busy, so the watchdog leaves it alone however long this takes.
        Thread.sleep(Duration.ofNanos(compute.nanos()));
        runState.complete(compute.call());
      }
      case Step.Enqueue _ -> throw new IllegalStateException("measured times are only simulated");
      case Step.Spin _ -> runState.spin(rank);
      case Step.Issue _, Step.Stall _, Step.Exit _ -> {}
    }
  }
}
