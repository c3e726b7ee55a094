package dev.gridlock.diagnostics.rules;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.matching.Disagreement;
import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.report.Basis;
import dev.gridlock.simulator.report.Candidate;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Note;
import dev.gridlock.simulator.trace.RankState;
import java.util.List;

/// NCCL does not check that members agree, so a collective can finish with wrong data.
final class SurvivedMismatch implements Rule {
  /// On a capture file the arguments are exact, so the mismatch is a fault unless the job hangs
  /// elsewhere.
  @Override
  public List<Candidate> candidates(RuleContext job) {
    boolean hangsElsewhere =
        job.analysis().candidates().stream()
            .anyMatch(finding -> finding.cause() != Cause.DEAD_RANK);
    return job.has(FactType.RECORDED) && !hangsElsewhere
        ? job.analysis().firstDispute().stream()
            .map(dispute -> explainingAllDeaths(dispute, job))
            .toList()
        : List.of();
  }

  /// MPI ends the rank that notices a mismatch, which need not be the one at fault.
  private static Candidate explainingAllDeaths(Candidate dispute, RuleContext job) {
    return new Candidate(
            dispute.cause(),
            Basis.REPORTED_FAULT,
            dispute.doubts(),
            dispute.summary(),
            dispute.culprits(),
            dispute.culpritHosts(),
            job.ranksThatAre(RankState.DEAD).without(dispute.culprits()),
            dispute.evidence(),
            dispute.explanation(),
            dispute.fix())
        .since(job.all(FactType.RECORDED).getFirst());
  }

  @Override
  public List<Note> notes(RuleContext job) {
    Matching matching = job.analysis().matching();
    for (int match = 0; job.progressed() && match < matching.matches(); match++) {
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
                job.trace().calls().record(matching.first(match))));
      }
    }
    return List.of();
  }
}
