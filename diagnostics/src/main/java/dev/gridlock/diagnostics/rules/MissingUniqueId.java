package dev.gridlock.diagnostics.rules;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.simulator.report.Basis;
import dev.gridlock.simulator.report.Candidate;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Doubt;
import dev.gridlock.simulator.trace.Observation;
import dev.gridlock.simulator.trace.RankList;
import java.util.List;
import java.util.Set;

/// PyTorch's ranks time out waiting for their group's first member to publish NCCL's id.
final class MissingUniqueId implements Rule {

  @Override
  public List<Candidate> candidates(RuleContext job) {
    List<Observation> waits = job.all(FactType.NO_UNIQUE_ID);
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
        job.candidate(
            Cause.MISSING_PARTICIPANT,
            Basis.POSITIONS,
            Set.of(Doubt.INFERRED_CAUSE),
            (world ? "Rank 0" : "The first member of a group")
                + " never starts to create the communicator that the others wait for.",
            culprits,
            job.trace().roster().hostsOf(culprits),
            RuleContext.cite(waits, _ -> "it waits for the communicator's id"),
            world
                ? "Make sure that it reaches the group's first collective with the others. If it only has more to do first, raise the group's timeout."
                : "Call `new_group` for every group on every rank, in the same order, also where the rank is no member. Then check that the group's first member reaches its first collective."));
  }
}
