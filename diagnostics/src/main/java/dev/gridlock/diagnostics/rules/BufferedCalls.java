package dev.gridlock.diagnostics.rules;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.report.Candidate;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Note;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.RankState;
import dev.gridlock.simulator.trace.Trace;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// A recorded job that finished only because MPI let a call return early, or by the luck of a
/// wildcard.
final class BufferedCalls implements Rule {
  @Override
  public List<Note> notes(RuleContext job) {
    Trace trace = job.trace();
    boolean exact =
        trace.communicators().stream()
            .allMatch(each -> each.membership() == Communicator.Membership.KNOWN);
    if (!job.has(FactType.RECORDED) || !exact) {
      return List.of();
    }
    if (trace.roster().ranksThatAre(RankState.FINISHED).size() < trace.roster().size()) {
      return strayOfCulprit(job).stream().toList();
    }
    return new HazardSearch(job, HazardSearch.BRIEF).hazards().stream().map(Hazard::note).toList();
  }

  /// It may be the message that the hang waits for, sent to the wrong rank or communicator.
  private static Optional<Note> strayOfCulprit(RuleContext job) {
    Calls calls = job.trace().calls();
    Matching matching = job.analysis().matching();
    RankList culprits =
        RankList.union(
            job.analysis().candidates().stream()
                .filter(finding -> finding.cause() == Cause.MISSING_PARTICIPANT)
                .map(Candidate::culprits)
                .toList());
    return matching
        .unreceivedSends()
        .filter(call -> culprits.contains(calls.rank(call)))
        .mapToObj(
            call ->
                new Note(
                    "Rank "
                        + calls.rank(call)
                        + " has sent a message to rank "
                        + calls.peer(call)
                        + " on `"
                        + job.trace().communicatorOf(call).name()
                        + "` that nothing has received.",
                    place(job.trace(), call)))
        .findFirst();
  }

  private static @Nullable Location place(Trace trace, int call) {
    CallSite site = trace.calls().site(call);
    return site == null ? null : site.location();
  }
}
