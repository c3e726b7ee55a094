package dev.gridlock.diagnostics.rules;

import dev.gridlock.simulator.report.Candidate;
import dev.gridlock.simulator.report.Note;
import java.util.List;

/// One kind of cause or note. A rule holds no state, reads only the trace, and knows no other rule.
interface Rule {
  default List<Candidate> candidates(RuleContext job) {
    return List.of();
  }

  /// What is worth saying when none of the rule's candidates becomes a finding.
  default List<Note> notes(RuleContext job) {
    return List.of();
  }
}
