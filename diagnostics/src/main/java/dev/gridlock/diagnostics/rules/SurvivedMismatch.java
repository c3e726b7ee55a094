package dev.gridlock.diagnostics.rules;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.matching.Disagreement;
import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Finding;
import dev.gridlock.simulator.report.Note;
import java.util.List;

/// NCCL does not check that members agree, so a collective can finish with wrong data.
final class SurvivedMismatch implements Rule {
  /// On a capture file the arguments are exact, so the mismatch is a fault unless the job hangs
  /// elsewhere.
  @Override
  public List<Finding> findings(RuleContext seen) {
    boolean hangsElsewhere =
        seen.analysis().report().findings().stream()
            .anyMatch(finding -> finding.cause() != Cause.DEAD_RANK);
    return seen.has(FactType.RECORDED) && !hangsElsewhere
        ? seen.analysis().firstDispute().stream().toList()
        : List.of();
  }

  @Override
  public List<Note> notes(RuleContext seen) {
    Matching matching = seen.analysis().matching();
    for (int match = 0; seen.progressed() && match < matching.matches(); match++) {
      Disagreement aspect = matching.isCollective(match) ? matching.disagreement(match) : null;
      if (aspect != null) {
        return List.of(
            new Note(
                "The members of `"
                    + matching.communicator(match).name()
                    + "` disagreed on "
                    + aspect.subject()
                    + " in collective "
                    + Words.number(matching.position(match))
                    + ". The job went on, but its data may be wrong.",
                seen.trace().calls().record(matching.first(match))));
      }
    }
    return List.of();
  }
}
