package dev.gridlock.simulator.profile;

import dev.gridlock.simulator.engine.Simulator;
import dev.gridlock.simulator.engine.TimedReplay;
import dev.gridlock.simulator.engine.Timing;
import dev.gridlock.simulator.layout.Layout;
import dev.gridlock.simulator.trace.Ending;
import dev.gridlock.simulator.trace.Trace;
import dev.gridlock.simulator.traffic.Estimator;
import dev.gridlock.simulator.traffic.TimeModel;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Replays a job on the simulator's clock, with less work or on another cluster.
final class WhatIf {
  private final Job job;

  WhatIf(Job job) {
    this.job = job;
  }

  /// The mean step in nanoseconds, or NaN if the recorded waits form a circle.
  double step(Savings savings) {
    return step(savings, null);
  }

  /// With the measured work, and transfers as the model estimates them for this layout.
  double step(Layout layout, TimeModel model) {
    return step(new Savings(), () -> new Estimator(layout, model));
  }

  private double step(Savings savings, @Nullable Supplier<Timing> network) {
    double total = 0;
    for (Window window : job.windows) {
      TimedPrograms programs = new TimedPrograms(job, window, savings, network == null);
      Trace replayed =
          Simulator.simulate(
              new TimedReplay(job.trace().roster(), programs::recordingTo),
              network == null ? programs.measuredTransfers() : network.get());
      if (replayed.ending() != Ending.PROGRESSED) {
        return Double.NaN;
      }
      long[] times = window.times(programs::times);
      total += times[times.length - 1] - times[0];
    }
    return total / Math.max(1, job.steps());
  }
}
