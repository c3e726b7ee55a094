package dev.gridlock.diagnostics.rules;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.simulator.analysis.Analysis;
import dev.gridlock.simulator.analysis.Wait;
import dev.gridlock.simulator.engine.Replay;
import dev.gridlock.simulator.engine.Simulator;
import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.report.Candidate;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Note;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Ending;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.RankState;
import dev.gridlock.simulator.trace.Trace;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// A recorded job that finished only because MPI let a call return early.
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
    return Stream.of(unanswered(job), standoff(job), neverAwaited(trace))
        .flatMap(Optional::stream)
        .toList();
  }

  /// The first call for which a partner never came. Of old collectives, only the record may be
  /// lost.
  private static Optional<Note> unanswered(RuleContext job) {
    Trace trace = job.trace();
    Matching matching = job.analysis().matching();
    Calls calls = trace.calls();
    return IntStream.range(0, matching.matches())
        .filter(
            match ->
                matching.size(match) < matching.quorum(match)
                    && matching.communicator(match).kind() == Communicator.Kind.HOST
                    && (!matching.isCollective(match) || !job.has(FactType.PAST_LOST)))
        .map(matching::first)
        .filter(call -> calls.operation(call) != Operation.RECV)
        .mapToObj(
            call -> {
              String rank = "Rank " + calls.rank(call);
              String text =
                  switch (calls.operation(call)) {
                    case SEND ->
                        rank
                            + " sends a message that rank "
                            + calls.peer(call)
                            + " never receives. The job finished only because MPI buffered it or nothing waited for it; a larger one would hang.";

                    default ->
                        rank
                            + " calls "
                            + calls.operation(call)
                            + " on `"
                            + trace.communicatorOf(call).name()
                            + "`, which other members never do. The job finished only because the call returned early, with its data buffered.";
                  };
              return new Note(text, place(trace, call));
            })
        .findFirst();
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

  private static Optional<Note> neverAwaited(Trace trace) {
    Calls calls = trace.calls();
    return IntStream.range(0, calls.size())
        .filter(call -> calls.lane(call) == Calls.REQUEST && calls.state(call) == CallState.PENDING)
        .mapToObj(
            call ->
                new Note(
                    "Rank "
                        + calls.rank(call)
                        + " starts a "
                        + calls.operation(call)
                        + " and neither waits for it nor cancels it, so its data is not safe to use.",
                    place(trace, call)))
        .findFirst();
  }

  /// Replays the calls with none of them returning early.
  private static Optional<Note> standoff(RuleContext job) {
    Replay replay = new Replay(job.trace(), true);
    if (Simulator.simulate(replay).ending() == Ending.PROGRESSED
        || job.analysis().firstDispute().isPresent()) {
      return Optional.empty();
    }
    Analysis strict = Analysis.of(Simulator.simulate(replay));
    Calls calls = strict.trace().calls();
    // Had the sender waited, a receive with a wildcard might have taken its message.
    BitSet open = new BitSet();
    strict.waits().all().stream()
        .map(Wait::call)
        .filter(calls::isWildcard)
        .forEach(call -> open.set(calls.rank(call)));
    if (strict.waits().all().stream()
        .map(Wait::call)
        .anyMatch(call -> calls.operation(call) == Operation.SEND && open.get(calls.peer(call)))) {
      return Optional.empty();
    }
    return strict.waits().all().stream()
        .filter(wait -> strict.waits().knot(wait) >= 0)
        .map(Wait::call)
        .filter(call -> calls.signature(call).mayReturnEarly())
        .findFirst()
        .map(
            call ->
                new Note(
                    "The job finished only because MPI buffered the data of rank "
                        + calls.rank(call)
                        + "'s "
                        + calls.operation(call)
                        + (job.has(FactType.WILDCARDS)
                            ? ", given the order in which wildcard receives took their messages"
                            : "")
                        + ". With more data or another MPI, that call waits for a partner who waits for it in turn.",
                    place(strict.trace(), call)));
  }

  private static @Nullable Location place(Trace trace, int call) {
    CallSite site = trace.calls().site(call);
    return site == null ? null : site.location();
  }
}
