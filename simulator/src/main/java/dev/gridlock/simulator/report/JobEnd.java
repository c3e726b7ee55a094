package dev.gridlock.simulator.report;

import dev.gridlock.simulator.trace.Ending;

/// What the verdict needs to know about how a job ended.
///
/// @param waiting some rank was left waiting
/// @param timedOut a timeout, a watchdog or a time limit ended the waiting
/// @param errorExit a process ended on an error
/// @param wrongResults the job computed wrong data
public record JobEnd(
    Ending ending, boolean waiting, boolean timedOut, boolean errorExit, boolean wrongResults) {
  /// Of a job that printed nothing: a scenario, or one that has not started yet.
  public static JobEnd of(Ending ending, boolean waiting) {
    return new JobEnd(ending, waiting, false, false, false);
  }
}
