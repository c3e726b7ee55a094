package dev.gridlock.diagnostics.rules;

import dev.gridlock.simulator.report.Finding;
import dev.gridlock.simulator.report.Note;
import java.util.List;

/// One kind of cause or note. A rule holds no state and reads only the trace.
interface Rule {
  /// How a rule's findings stand to those of the wait analysis, the strongest first.
  enum Standing {
    /// A fault outside the program. Whatever else went wrong follows from it.
    FAULT,
    /// Counts only if the calls do not explain the hang.
    FALLBACK,
    /// Counts only if nothing else does.
    LAST_RESORT
  }

  default Standing standing() {
    return Standing.FAULT;
  }

  default List<Finding> findings(RuleContext seen) {
    return List.of();
  }

  /// What is worth saying when the rule's findings do not count, or it has none.
  default List<Note> notes(RuleContext seen) {
    return List.of();
  }
}
