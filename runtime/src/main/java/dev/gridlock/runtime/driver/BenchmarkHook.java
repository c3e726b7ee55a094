package dev.gridlock.runtime.driver;

import dev.gridlock.runtime.work.BackendKind;
import dev.gridlock.runtime.work.CallResult;
import dev.gridlock.simulator.trace.Signature;

/// Turns a run into a benchmark, in which each launch on a stream is repeated and timed.
public interface BenchmarkHook {
  /// An ordinary run.
  BenchmarkHook NONE = (_, _) -> 0;

  /// How often to repeat a launch that starts with this call. All members must get the same answer.
  int rounds(BackendKind backend, Signature signature);

  /// Receives the result of each repeated call.
  default void measured(Signature signature, CallResult result) {}
}
