package dev.gridlock.simulator.engine;

import dev.gridlock.simulator.step.RankPrograms;
import dev.gridlock.simulator.step.Recording;
import dev.gridlock.simulator.trace.Roster;
import dev.gridlock.simulator.trace.Schedule;
import java.util.function.Function;

/// A profiled job's calls with the work that was measured between them.
///
/// @param programs makes the ranks' programs for one run
public record TimedReplay(Roster roster, Function<Recording, RankPrograms> programs)
    implements Workload {
  @Override
  public int ranks() {
    return roster.size();
  }

  /// It makes no choices, so there is nothing to force.
  @Override
  public Workload withSchedule(Schedule forced) {
    return this;
  }
}
