package dev.gridlock.diagnostics.rules;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.simulator.profile.ProfileAnalysis;
import dev.gridlock.simulator.report.Note;
import dev.gridlock.simulator.timeline.Profile;
import java.util.List;

/// What holds up a job that makes progress, as far as the times in its dumps show.
final class Straggler implements Rule {
  @Override
  public List<Note> notes(RuleContext job) {
    if (!job.progressed() || !job.has(FactType.DUMP)) {
      return List.of();
    }
    return ProfileAnalysis.costliest(Profile.ofCalls(job.trace(), job.analysis().matching()))
        .stream()
        .map(
            slowdown ->
                Note.of(
                    "The job may be slow. "
                        + slowdown.summary()
                        + " `gridlock profile` shows more."))
        .toList();
  }
}
