package dev.gridlock.runtime.driver;

import dev.gridlock.simulator.store.TraceFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Consumer;

/// Saves the trace so far now and then, because a process that is killed gets no chance to.
public final class TraceSnapshots implements Consumer<Progress> {
  private static final long LEAST_PAUSE_NANOS = Duration.ofSeconds(1).toNanos();

  /// Saving stops all ranks, so it may take only this fraction of the time.
  private static final int PAUSE_PER_SAVE = 20;

  private final RunState runState;
  private final Path file;
  private long savedEvents = -1;
  private long due = System.nanoTime();

  public TraceSnapshots(RunState runState, Path file) {
    this.runState = runState;
    this.file = file;
  }

  @Override
  public void accept(Progress progress) {
    long events = progress.callsMade() + progress.callsCompleted() + progress.ended().size();
    long start = System.nanoTime();
    boolean isPipe = Files.exists(file) && !Files.isRegularFile(file);
    if (events == savedEvents || start - due < 0 || isPipe) {
      return;
    }
    synchronized (runState) {
      TraceFile.save(runState.read(run -> run.snapshot(progress.backend().toString())), file);
    }
    long end = System.nanoTime();
    // The first save loads classes, so its duration does not predict later ones.
    due = end + Math.max(LEAST_PAUSE_NANOS, savedEvents < 0 ? 0 : PAUSE_PER_SAVE * (end - start));
    savedEvents = events;
  }
}
