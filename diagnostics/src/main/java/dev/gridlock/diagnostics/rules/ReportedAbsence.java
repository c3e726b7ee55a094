package dev.gridlock.diagnostics.rules;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.report.Basis;
import dev.gridlock.simulator.report.Candidate;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Doubt;
import dev.gridlock.simulator.trace.Observation;
import dev.gridlock.simulator.trace.RankList;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/// A library has itself named the ranks that did not come.
final class ReportedAbsence implements Rule {
  @Override
  public List<Candidate> candidates(RuleContext job) {
    // The numbers are those of the reporter's group, which are job-wide if its own is.
    List<Observation> reports =
        job.all(FactType.ABSENT).stream().filter(report -> report.rank() <= 0).limit(1).toList();
    if (reports.isEmpty() || job.progressed()) {
      return List.of();
    }
    RankList absent =
        RankList.sorted(
            IntArrayList.toList(
                Arrays.stream(reports.getFirst().value().split("\\D+"))
                    .filter(word -> word.matches("\\d{1,7}"))
                    .mapToInt(Integer::parseInt)
                    .filter(rank -> rank < job.trace().roster().size())));
    return absent.isEmpty()
        ? List.of()
        : List.of(
            job.candidate(
                Cause.MISSING_PARTICIPANT,
                Basis.POSITIONS,
                Set.of(Doubt.INFERRED_MEMBERS),
                Words.capitalised(absent.does("never comes", "never come"))
                    + " to the call that the others wait in.",
                absent,
                job.trace().roster().hostsOf(absent),
                RuleContext.cite(reports, _ -> "the call names the ranks that it missed"),
                "Look at what rank "
                    + absent.get(0)
                    + " does instead. If it is only slow, raise the call's timeout."));
  }
}
