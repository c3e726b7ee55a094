package dev.gridlock.simulator.trace;

import org.jspecify.annotations.Nullable;

/// Something seen about a rank or a host that is not a call.
///
/// @param rank a job-wide rank, or [#NO_RANK]
/// @param host empty if not known
/// @param name the setting or variable; for a message, a stable code for what it says
/// @param stack the innermost frame, where there is a stack
public record Observation(
    Kind kind,
    int rank,
    String host,
    String name,
    String value,
    @Nullable CallSite stack,
    @Nullable Location at) {
  public static final int NO_RANK = -1;

  /// What was seen.
  public enum Kind {
    /// Who the rank is: its process id, its GPU.
    IDENTITY,
    /// An environment variable, a version, a transport.
    SETTING,
    /// A line that the job, its launcher or the system printed.
    MESSAGE,
    /// Where a thread stood.
    STACK,
    /// Why a rank is dead. The value completes "Rank 3 ...", as in "ran out of memory".
    DEATH,
    /// A scenario's variable when its rank stopped.
    VARIABLE,
    /// A rank got a result that differs from the independently computed one.
    WRONG_DATA
  }
}
