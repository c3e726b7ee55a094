package dev.gridlock.diagnostics.rules;

import dev.gridlock.diagnostics.stacks.StackPosition;
import dev.gridlock.simulator.analysis.Wait;
import dev.gridlock.simulator.analysis.WaitForGraph;
import dev.gridlock.simulator.report.Basis;
import dev.gridlock.simulator.report.Candidate;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Citation;
import dev.gridlock.simulator.report.Doubt;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Ending;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.RankState;
import dev.gridlock.simulator.trace.Trace;
import java.util.List;
import java.util.Set;

/// The recorded waiting all leads to one rank, whose stack stands in a call that no record holds.
final class WaitsElsewhere implements Rule {
  @Override
  public List<Candidate> candidates(RuleContext job) {
    Trace trace = job.trace();
    WaitForGraph waits = job.analysis().waits();
    RankList absent =
        RankList.of(
            RankList.union(waits.all().stream().map(Wait::missing).toList()).stream()
                .filter(rank -> waits.blockingCall(rank) == Calls.NONE)
                .toArray());
    if (trace.ending() != Ending.STOPPED
        || absent.size() != 1
        || trace.roster().size() < 3
        || trace.roster().state(absent.get(0)) != RankState.BLOCKED) {
      return List.of();
    }
    CallSite stack =
        trace.calls().stack(trace.call(absent.get(0), trace.callCount(absent.get(0)) - 1));
    // A rank that waits for a message, or in a smaller group, may be the victim of one that went
    // on.
    if (stack == null || !StackPosition.of(stack).world()) {
      return List.of();
    }
    StackPosition position = StackPosition.of(stack);
    return List.of(
        job.candidate(
            Cause.MISSING_PARTICIPANT,
            Basis.POSITIONS,
            Set.of(Doubt.INFERRED_CAUSE),
            "Rank "
                + absent.get(0)
                + " never comes to the call that the others wait in: it waits in "
                + position
                + ".",
            absent,
            trace.roster().hostsOf(absent),
            List.of(new Citation(stack.own().location(), "rank " + absent.get(0) + " waits here")),
            "Make all ranks take the same path through the program's collectives."));
  }
}
