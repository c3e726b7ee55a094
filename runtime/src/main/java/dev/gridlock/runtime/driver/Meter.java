package dev.gridlock.runtime.driver;

import dev.gridlock.runtime.work.BackendKind;
import dev.gridlock.runtime.work.Outcome;
import dev.gridlock.simulator.trace.Signature;

/// Turns a run into a benchmark, in which each launch on a stream is repeated on the clock.
public interface Meter {
  /// An ordinary run.
  Meter NONE = (_, _) -> 0;

  /// How often to repeat a launch that starts with this call. All members must get the same answer.
  int rounds(BackendKind backend, Signature signature);

  /// Hears of each repeated call.
  default void measured(Signature signature, Outcome outcome) {}
}
