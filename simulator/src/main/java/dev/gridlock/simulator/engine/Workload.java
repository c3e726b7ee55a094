package dev.gridlock.simulator.engine;

import dev.gridlock.simulator.trace.Schedule;

/// What the ranks of an [Execution] do: a scenario, or the calls that a real job recorded.
public sealed interface Workload permits Setup, Replay, TimedReplay {
  int ranks();

  /// The order of messages that is forced, as far as one is.
  default Schedule schedule() {
    return Schedule.NONE;
  }

  Workload withSchedule(Schedule forced);
}
