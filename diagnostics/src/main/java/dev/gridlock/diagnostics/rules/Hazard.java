package dev.gridlock.diagnostics.rules;

import dev.gridlock.simulator.report.Candidate;
import dev.gridlock.simulator.report.Note;
import dev.gridlock.simulator.trace.Schedule;

/// Why a recorded job that finished might not finish next time.
///
/// @param synchronous whether it shows if sends wait for their receives
/// @param sources for each rank, the positions in their communicators from which its receives from
///   any source have to take; empty if the order does not matter
public record Hazard(Candidate candidate, boolean synchronous, Schedule sources) {
  /// Whether another run can be made to show it.
  public boolean canBeForced() {
    return synchronous || !sources.isEmpty();
  }

  Note note() {
    return new Note(
        candidate.summary(),
        candidate.evidence().isEmpty() ? null : candidate.evidence().getFirst().at());
  }
}
