package dev.gridlock.simulator.analysis;

import static java.util.Objects.requireNonNull;

import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.report.Candidate;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Citation;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Trace;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/// Findings for calls that are all made, but in an order that closes a circle.
final class CycleFindings {
  private static final int MAX_CITED = 3;

  /// The ranks that hold a circle up from one kind of call.
  private static final class Side {
    final int call;
    final BitSet ranks = new BitSet();
    long usualness = Long.MAX_VALUE;

    Side(int call) {
      this.call = call;
    }
  }

  private final Trace trace;
  private final Calls calls;
  private final WaitForGraph waits;
  private final CallHistories histories;
  private final TieBreaker tieBreaker;
  private final CallDescriptions descriptions;

  CycleFindings(
      Trace trace,
      Matching matching,
      WaitForGraph waits,
      CallHistories histories,
      TieBreaker tieBreaker) {
    this.trace = trace;
    this.calls = trace.calls();
    this.waits = waits;
    this.histories = histories;
    this.tieBreaker = tieBreaker;
    this.descriptions = new CallDescriptions(trace, matching);
  }

  /// One finding for knots that run through the same calls.
  Candidate of(List<List<Wait>> knots) {
    List<Wait> at = knots.stream().flatMap(List::stream).toList();
    List<Side> sides = sides(at);
    RankList everyone = ranksOf(sides);
    boolean messages = sides.stream().allMatch(side -> calls.peer(side.call) != Calls.NONE);
    List<Side> odd = leastUsual(sides);
    boolean decided = odd.size() < sides.size();
    // Both ends of a message share the blame for a standoff. Between collectives, one order is
    // wrong.
    RankList culprits = decided || messages || sides.size() == 1 ? ranksOf(odd) : RankList.EMPTY;

    RankList others = everyone.without(culprits);
    List<CallSite> sites =
        sides.stream().map(side -> calls.site(side.call)).filter(Objects::nonNull).toList();
    List<Citation> evidence =
        new ArrayList<>(
            (messages
                    ? new DivergentBranches(trace).ofMessage(culprits, null)
                    : new DivergentBranches(trace)
                        .between(culprits, others, culprits, others, sites))
                .stream().toList());
    for (Side side : sides.subList(0, Math.min(MAX_CITED, sides.size()))) {
      descriptions.cite(
          side.call,
          RankList.sorted(side.ranks).does("waits", "wait")
              + " in this "
              + calls.operation(side.call),
          evidence);
    }
    List<WaitForGraph.Edge> cycle =
        waits.cycleThrough(requireNonNull(waits.waitOf(sides.getFirst().call)));
    String summary =
        decided
            ? culprits.does("is", "are")
                + " out of order: "
                + (culprits.size() == 1
                    ? "it waits in " + descriptions.call(odd.getFirst().call)
                    : "they wait in " + descriptions.kind(odd.getFirst().call))
                + " before the call that the others need first."
            : everyone.size() == 1
                ? everyone.named() + " waits for a call that it only makes later itself."
                : everyone.named()
                    + " wait for each other in a circle"
                    + (sides.size() == 1
                        ? ", each in " + descriptions.kind(sides.getFirst().call)
                        : "")
                    + ".";
    return descriptions.finding(
        Cause.WAIT_CYCLE,
        descriptions.doubts(at),
        summary,
        culprits,
        CallDescriptions.waiting(at),
        evidence,
        descriptions.circle(cycle, waits),
        fix(sides.getFirst().call, messages));
  }

  /// The least usual first.
  private List<Side> sides(List<Wait> at) {
    Map<Long, Side> sides = new LinkedHashMap<>();
    BitSet seen = new BitSet();
    for (Wait wait : at) {
      waits.forEachEdge(
          wait,
          edge -> {
            if (waits.knot(edge.to()) == waits.knot(wait) && !seen.get(edge.call())) {
              seen.set(edge.call());
              long usualness = tieBreaker.of(edge.call());
              Side side =
                  sides.computeIfAbsent(
                      4L * histories.kind(edge.call()) + TieBreaker.habit(usualness),
                      _ -> new Side(edge.call()));
              side.ranks.set(edge.holder());
              side.usualness = Math.min(side.usualness, usualness);
            }
          });
    }
    if (!sides.values().stream().allMatch(side -> tieBreaker.knowsStepTo(side.call))) {
      sides.values().forEach(side -> side.usualness = side.ranks.cardinality());
    }
    return sides.values().stream()
        .sorted(Comparator.comparingLong(side -> side.usualness))
        .toList();
  }

  /// Those that broke their own habit or, if that tells nothing, those that fewest ranks agree
  /// with.
  private static List<Side> leastUsual(List<Side> sides) {
    long least = sides.getFirst().usualness;
    boolean habitsTell = TieBreaker.habit(sides.getLast().usualness) > 0;
    return sides.stream()
        .filter(
            side ->
                habitsTell
                    ? TieBreaker.habit(side.usualness) == TieBreaker.habit(least)
                    : side.usualness == least)
        .toList();
  }

  private static RankList ranksOf(List<Side> sides) {
    BitSet ranks = new BitSet();
    sides.forEach(side -> ranks.or(side.ranks));
    return RankList.sorted(ranks);
  }

  private String fix(int call, boolean messages) {
    if (!messages) {
      return "Make these calls in the same order on every rank.";
    }
    if (calls.signature(call).access() != null) {
      return "Signal every peer first, and only then wait for any of them.";
    }
    return trace.communicatorOf(call).kind() == Communicator.Kind.HOST
        ? "Post the receives before waiting for the sends (MPI_Irecv, MPI_Sendrecv), or let one side of each pair receive first."
        : "Fuse the sends and receives in one group (ncclGroupStart and ncclGroupEnd, batch_isend_irecv), or let one side of each pair receive first.";
  }
}
