package dev.gridlock.simulator.analysis;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.report.Basis;
import dev.gridlock.simulator.report.Candidate;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Citation;
import dev.gridlock.simulator.report.Doubt;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.simulator.trace.Origin;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Trace;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/// Words and citations for calls and waits, shared by all findings.
final class CallDescriptions {
  /// A longer circle is told by its first steps and its last.
  private static final int MAX_STEPS = 4;

  private final Trace trace;
  private final Calls calls;
  private final Matching matching;

  CallDescriptions(Trace trace, Matching matching) {
    this.trace = trace;
    this.calls = trace.calls();
    this.matching = matching;
  }

  /// "all_reduce on `world`", "send to rank 3 on `ring`".
  String call(int call) {
    int peer = calls.peer(call);
    String direction = calls.operation(call).sends() ? " to " : " from ";
    String partner =
        peer == Calls.NONE
            ? ""
            : direction + (peer == Calls.ANY_SOURCE ? "any rank" : "rank " + peer);
    return calls.operation(call) + partner + " on " + communicator(call);
  }

  /// The same without the peer, for a sentence about several ranks.
  String kind(int call) {
    return calls.operation(call) + " on " + communicator(call);
  }

  String communicator(int call) {
    return "`" + trace.communicatorOf(call).name() + "`";
  }

  /// Whether it was recorded as it was made, and not read from a log or a dump.
  boolean isCaptured(int call) {
    return calls.record(call) == null && !(trace.origin() instanceof Origin.Scripted);
  }

  /// "`exchange`, called from line 12, from line 30", for a call in a scenario's function.
  private static String callers(CallSite site) {
    return site.caller() == null
        ? ""
        : site.frames().stream()
            .skip(1)
            .limit(MAX_STEPS)
            .map(frame -> "line " + frame.location().line())
            .collect(joining(", from ", "`" + site.function() + "`, called from ", ""));
  }

  /// Cites the line that made the call, and the file that recorded it.
  void cite(int call, String text, List<Citation> evidence) {
    CallSite site = calls.site(call);
    Location record = calls.record(call);
    boolean located = site != null && !site.location().file().isEmpty();
    if (site != null && located) {
      String origin =
          isCaptured(call)
              ? requireNonNull(calls.stack(call)).own().origin()
              : site.location().excerpt().isEmpty() ? site.function() : callers(site);
      evidence.add(
          new Citation(site.location(), origin.isEmpty() ? text : text + ", in " + origin));
    }
    if (record != null) {
      evidence.add(
          new Citation(record, located ? "recorded here for rank " + calls.rank(call) : text));
    }
  }

  /// "Ranks 0-2 wait in nccl_init on `node` for rank 3."
  String waits(Wait wait, RankList absent) {
    String whom =
        !matching.isCollective(wait.match()) || absent.isEmpty() ? "" : " for " + absent.named();
    return Words.capitalised(wait.waiting().does("waits", "wait"))
        + " in "
        + call(wait.call())
        + whom
        + ".";
  }

  /// A sentence for each step of a circle.
  List<String> circle(List<WaitForGraph.Edge> cycle, WaitForGraph graph) {
    List<String> steps = new ArrayList<>();
    for (int i = 0; i < cycle.size(); i++) {
      if (cycle.size() <= MAX_STEPS || i < MAX_STEPS - 2 || i == cycle.size() - 1) {
        WaitForGraph.Edge step = cycle.get(i);
        IntArrayList holders = new IntArrayList();
        graph.forEachEdge(
            step.from(),
            edge -> {
              if (edge.to().index() == step.to().index()) {
                holders.add(edge.holder());
              }
            });
        steps.add(waits(step.from(), RankList.sorted(holders)));
      } else if (i == MAX_STEPS - 2) {
        steps.add(
            "So it goes on through "
                + Words.count(cycle.size() - MAX_STEPS + 1, "more wait")
                + ".");
      }
    }
    return steps;
  }

  /// What speaks against any claim about these waits.
  Set<Doubt> doubts(List<Wait> at) {
    boolean inferred =
        at.stream()
            .anyMatch(
                wait ->
                    matching.communicator(wait.match()).membership()
                        == Communicator.Membership.INFERRED);
    return inferred ? Set.of(Doubt.INFERRED_MEMBERS) : Set.of();
  }

  static RankList waiting(List<Wait> at) {
    return RankList.union(at.stream().map(Wait::waiting).toList());
  }

  Candidate finding(
      Cause cause,
      Set<Doubt> doubts,
      String summary,
      RankList culprits,
      RankList victims,
      List<Citation> evidence,
      List<String> explanation,
      String fix) {
    return new Candidate(
        cause,
        cause == Cause.UNEXPLAINED && !doubts.isEmpty() ? Basis.SYMPTOM : Basis.CALLS,
        doubts,
        Words.capitalised(summary),
        culprits,
        trace.roster().hostsOf(culprits),
        victims.without(culprits),
        evidence,
        explanation,
        fix);
  }
}
