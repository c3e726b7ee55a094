package dev.gridlock.simulator.report;

/// What speaks against a [Candidate]. The [Ranker] decides how much each counts.
public enum Doubt {
  /// A communicator's members were inferred.
  INFERRED_MEMBERS,
  /// Which calls finished, or which belong together, was inferred.
  INFERRED_CALLS,
  /// Nothing stated the ranks, so they were numbered by host.
  GUESSED_RANKS,
  /// Neither a majority nor a precedent chose the side at fault.
  NO_MAJORITY,
  /// The facts are certain, but that they lead to this fault is a conclusion.
  INFERRED_CAUSE,
  /// It rests on one look at a job that may have gone on afterwards.
  SNAPSHOT,
  /// It rests on a file that is missing, or that may be cut off.
  MISSING_RECORD,
  /// It fits the facts, as other causes would.
  CIRCUMSTANTIAL
}
