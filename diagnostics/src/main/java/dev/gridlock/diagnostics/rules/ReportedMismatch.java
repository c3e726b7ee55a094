package dev.gridlock.diagnostics.rules;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.simulator.report.Candidate;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Doubt;
import dev.gridlock.simulator.trace.Observation;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/// PyTorch or NCCL has itself noticed that ranks make different calls.
final class ReportedMismatch implements Rule {

  @Override
  public List<Candidate> candidates(RuleContext job) {
    List<Observation> reports = job.all(FactType.FINGERPRINT);
    if (reports.isEmpty()) {
      return List.of();
    }
    // Each line gives the reporter's number in its group, and then its call.
    List<Observation> calls = new ArrayList<>();
    for (Observation report : reports) {
      String[] parts = report.value().split(" ", 2);
      if (parts.length == 2 && parts[0].matches("\\d{1,7}")) {
        int member = Integer.parseInt(parts[0]);
        int rank =
            report.rank() < 0 && member < job.trace().roster().size() ? member : report.rank();
        calls.add(
            new Observation(
                report.kind(), rank, report.host(), report.name(), parts[1], null, report.at()));
      }
    }
    ValueGroups sides = ValueGroups.of(ValueGroups.latest(calls), Observation::value);
    return List.of(
        job.blame(
                Cause.COLLECTIVE_MISMATCH,
                job.differenceOrFault(true),
                sides.minority().isEmpty() ? Set.of() : Set.of(Doubt.INFERRED_CAUSE),
                sides.count() < 2
                    ? "PyTorch found that ranks make different collective calls."
                    : "The call is " + sides.contrast() + ".",
                sides.minority(),
                sides.count() < 2
                    ? RuleContext.cite(reports, _ -> "the calls differ")
                    : sides.cite(),
                "Make all ranks of the group call the same collective with tensors of the same shape and type.")
            .since(job.onset(reports)));
  }
}
