package dev.gridlock.diagnostics.rules;

import static java.util.Objects.requireNonNull;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.diagnostics.stacks.StackPosition;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.report.Basis;
import dev.gridlock.simulator.report.Candidate;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Doubt;
import dev.gridlock.simulator.trace.Ending;
import dev.gridlock.simulator.trace.Observation;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.RankState;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/// Stacks show that the job stands still, in calls whose partners they cannot show.
final class StuckStacks implements Rule {
  @Override
  public List<Candidate> candidates(RuleContext job) {
    RankList blocked = job.ranksThatAre(RankState.BLOCKED);
    List<Observation> stacks =
        ValueGroups.latest(job.all(FactType.STACK)).stream()
            .filter(stack -> stack.stack() != null && blocked.contains(stack.rank()))
            .toList();
    if (job.trace().ending() != Ending.STOPPED || stacks.isEmpty()) {
      return List.of();
    }
    List<Observation> ending = stacks.stream().filter(StuckStacks::isFinalizing).toList();
    if (!ending.isEmpty()
        && 2 * ending.size() < blocked.size()
        && blocked.size() == job.trace().roster().size()) {
      return List.of(
          job.blame(
              Cause.MISSING_PARTICIPANT,
              Basis.POSITIONS,
              Set.of(Doubt.INFERRED_CAUSE),
              Words.capitalised(RuleContext.ranks(ending).does("has", "have"))
                  + " reached MPI_Finalize while the other ranks still wait in their calls.",
              ending,
              RuleContext.cite(ending, _ -> "it will make no more calls"),
              "Make all ranks leave their loop together: agree on the condition first, for example with an all_reduce."));
    }
    return List.of(
        job.blame(
            Cause.UNEXPLAINED,
            Basis.SYMPTOM,
            Set.of(Doubt.CIRCUMSTANTIAL),
            "The job stands still, and the stacks do not show which rank the others wait for.",
            List.of(),
            RuleContext.cite(stacks.subList(0, 1), stack -> "rank " + stack.rank() + " waits here"),
            Advice.collect(job)));
  }

  private static boolean isFinalizing(Observation stack) {
    return StackPosition.of(requireNonNull(stack.stack()))
        .site()
        .function()
        .toLowerCase(Locale.ROOT)
        .contains("mpi_finalize");
  }
}
