package dev.gridlock.simulator.interpreter;

import dev.gridlock.simulator.interpreter.KernelLaunch.Strand;
import dev.gridlock.simulator.interpreter.KernelLaunch.Task;
import dev.gridlock.simulator.step.Recording;
import dev.gridlock.simulator.step.Step;
import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.IntColumn;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.SignalLine;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// Runs the GPU threads of all ranks, one call at a time. Counts only rise and a wait takes nothing
/// away, so how far the threads get does not depend on the order in which they run.
final class KernelScheduler {
  private static final class Counter {
    int value;

    /// With the signals that are only planned.
    int planned;

    /// The highest count that the kernels so far have waited for.
    int awaited;

    /// When each signal came.
    final LongArrayList times = new LongArrayList(1);

    final List<Strand> waiting = new ArrayList<>(1);
  }

  private final Recording recording;
  private final Calls calls;
  private final @Nullable KernelLaunch[] running;
  private final Map<SignalLine, Counter> counters = new HashMap<>();
  private final IntColumn starts = new IntColumn();
  private int queued;

  KernelScheduler(Recording recording) {
    this.recording = recording;
    this.calls = recording.calls;
    this.running = new KernelLaunch[recording.roster.size()];
  }

  /// Sets the count at which all of a semaphore's counters start.
  void declare(int semaphore, int start) {
    starts.set(semaphore, start);
  }

  /// The highest count that a rank's earlier kernels have waited for.
  int awaited(SignalLine line) {
    return counter(line).awaited;
  }

  /// The calls that running kernels have still to make.
  int queued() {
    return queued;
  }

  void launch(KernelLaunch kernel) {
    running[kernel.rank] = kernel;
    for (Strand strand : kernel.strands) {
      queued += strand.tasks.size();
      for (Task task : strand.tasks) {
        if (task.signature().operation() == Operation.WAIT_SIGNAL) {
          Counter counter = counter(kernel.rank, task);
          counter.awaited = Math.max(counter.awaited, task.until());
        }
      }
    }
  }

  /// The next step of the rank's kernel, or null if none is running any more.
  @Nullable Step step(int rank) {
    KernelLaunch kernel = running[rank];
    if (kernel == null) {
      return null;
    }
    while (!kernel.ready.isEmpty()) {
      Strand strand = kernel.ready.getFirst();
      if (strand.call != Calls.NONE) {
        int call = strand.call;
        strand.call = Calls.NONE;
        return new Step.Compute(call, Math.max(0, strand.releasedAt - recording.now));
      }
      if (strand.tasks.isEmpty()) {
        kernel.exit(kernel.ready.remove());
      } else {
        begin(strand, strand.tasks.remove());
      }
    }
    if (kernel.isOver()) {
      running[rank] = null;
      return null;
    }
    recording.spinning.set(rank);
    return new Step.Spin();
  }

  /// Makes the call. The thread stays at the head of the queue unless it has to wait.
  private void begin(Strand strand, Task task) {
    KernelLaunch kernel = strand.kernel();
    queued--;
    strand.call = record(kernel, task, CallState.PENDING);
    switch (task.signature().operation()) {
      case SIGNAL -> raise(counter(kernel.rank, task));
      case WAIT_SIGNAL -> {
        Counter counter = counter(kernel.rank, task);
        int signal = task.until() - starts.get(task.communicator()) - 1;
        calls.setAwaited(strand.call);
        if (counter.value < task.until()) {
          counter.waiting.add(kernel.ready.remove());
        } else if (signal >= 0) {
          strand.releasedAt = counter.times.getLong(signal);
        }
      }
      case BLOCK_BARRIER, GRID_BARRIER ->
          kernel.arrive(kernel.ready.remove(), task.signature().operation());
      default -> {}
    }
  }

  private void raise(Counter counter) {
    counter.value++;
    counter.times.add(recording.now);
    counter.waiting.removeIf(
        strand -> {
          if (calls.sequence(strand.call) > counter.value) {
            return false;
          }
          strand.releasedAt = recording.now;
          strand.kernel().ready.add(strand);
          recording.wake(strand.kernel().rank);
          return true;
        });
  }

  /// Records the calls that the rank's kernel has not reached as planned, and drops the kernel.
  void plan(int rank) {
    KernelLaunch kernel = running[rank];
    running[rank] = null;
    for (Strand strand : kernel == null ? List.<Strand>of() : kernel.strands) {
      strand.tasks.forEach(task -> record(strand.kernel(), task, CallState.PLANNED));
    }
  }

  private int record(KernelLaunch kernel, Task task, CallState state) {
    int sequence =
        task.signature().operation() == Operation.SIGNAL
            ? ++counter(kernel.rank, task).planned
            : task.until();
    int call =
        recording.add(
            kernel.rank,
            task.communicator(),
            calls.signatures().intern(task.signature()),
            kernel.lane,
            task.site(),
            task.peer());
    calls.setSequence(call, sequence);
    calls.setState(call, state);
    if (state == CallState.PENDING) {
      calls.setPath(call, task.path());
      recording.start(call);
    }
    return call;
  }

  private Counter counter(int rank, Task task) {
    return counter(SignalLine.of(task.communicator(), task.signature(), rank, task.peer()));
  }

  private Counter counter(SignalLine line) {
    return counters.computeIfAbsent(
        line,
        _ -> {
          Counter counter = new Counter();
          counter.value = starts.get(line.semaphore());
          counter.planned = counter.value;
          return counter;
        });
  }
}
