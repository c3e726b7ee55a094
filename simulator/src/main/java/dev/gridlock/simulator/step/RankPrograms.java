package dev.gridlock.simulator.step;

import dev.gridlock.simulator.trace.Decisions;
import dev.gridlock.simulator.trace.Origin;
import dev.gridlock.simulator.trace.TeamSlots;
import org.jspecify.annotations.Nullable;

/// The source of every rank's calls.
public interface RankPrograms {
  Step advance(int rank);

  void deliver(int match);

  /// Adds what is only known at the end, such as what blocked ranks would do next.
  void conclude();

  Origin origin(String engine);

  /// What the programs have cost besides their calls, in calls that would cost as much.
  default long work() {
    return 0;
  }

  Decisions decisions();

  /// Known once it is concluded.
  default @Nullable TeamSlots teamSlots() {
    return null;
  }
}
