package dev.gridlock.diagnostics.rules;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Confidence;
import dev.gridlock.simulator.report.Finding;
import dev.gridlock.simulator.trace.Observation;
import dev.gridlock.simulator.trace.RankList;
import java.util.List;

/// PyTorch's ranks time out waiting for their group's first member to publish NCCL's id.
final class MissingUniqueId implements Rule {
  @Override
  public Standing standing() {
    return Standing.LAST_RESORT;
  }

  @Override
  public List<Finding> findings(RuleContext seen) {
    List<Observation> waits = seen.all(FactType.NO_UNIQUE_ID);
    if (waits.isEmpty()) {
      return List.of();
    }
    // Only in a group that numbers its ranks as the job does is the first member rank 0.
    boolean world =
        waits.stream()
            .allMatch(
                wait -> wait.rank() < 0 || wait.value().equals(Integer.toString(wait.rank())));
    RankList culprits = world ? RankList.of(0) : RankList.EMPTY;
    return List.of(
        seen.finding(
            Cause.MISSING_PARTICIPANT,
            Confidence.LIKELY,
            (world ? "Rank 0" : "The first member of a group")
                + " never starts to create the communicator that the others wait for.",
            culprits,
            seen.trace().roster().hostsOf(culprits),
            RuleContext.cite(waits, _ -> "it waits for the communicator's id"),
            "Make sure that it reaches the group's first collective with the others. If it only has more to do first, raise the group's timeout."));
  }
}
