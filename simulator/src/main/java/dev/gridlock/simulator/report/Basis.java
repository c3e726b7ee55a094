package dev.gridlock.simulator.report;

/// What a [Candidate] rests on. Where times do not tell which of two faults came first, the one
/// that is listed first here is taken for the cause of the other.
public enum Basis {
  /// A fault outside the program, which a process or the system reported.
  REPORTED_FAULT,
  /// A process ended on an error of its own.
  DEATH,
  /// The wait analysis of the ranks' calls.
  CALLS,
  /// The ranks differ in their settings, or a library says that they disagree.
  DIFFERENCE,
  /// Where the ranks stand, when their calls do not show who waits for whom.
  POSITIONS,
  /// A rank left no record, or its record merely stops.
  SILENCE,
  /// Something that is known to cause such faults is present.
  CIRCUMSTANCE,
  /// An error or a hang whose cause nothing shows.
  SYMPTOM
}
