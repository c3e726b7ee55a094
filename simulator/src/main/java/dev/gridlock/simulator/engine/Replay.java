package dev.gridlock.simulator.engine;

import dev.gridlock.simulator.trace.Schedule;
import dev.gridlock.simulator.trace.Trace;

/// The calls that a trace recorded, to be made again without the program that made them.
///
/// @param strict whether a call blocks even if it was seen to return before its partner came
public record Replay(Trace trace, boolean strict, Schedule schedule) implements Workload {
  public Replay(Trace trace) {
    this(trace, false);
  }

  public Replay(Trace trace, boolean strict) {
    this(trace, strict, Schedule.NONE);
  }

  @Override
  public Replay withSchedule(Schedule forced) {
    return new Replay(trace, strict, forced);
  }

  @Override
  public int ranks() {
    return trace.roster().size();
  }
}
