package dev.gridlock.simulator.analysis;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.report.Citation;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Decisions;
import dev.gridlock.simulator.trace.IntColumn;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Trace;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/// Finds the branch of a scenario at which two sets of ranks went different ways.
final class DivergentBranches {
  /// Ranks on more different paths than this are not compared one by one.
  private static final int MAX_PATHS = 64;

  private static final int MAX_OUTCOMES = 3;
  private static final int NOT_REACHED = -1;

  /// The `round`th time that a rank came to a branch.
  private record Visit(int branch, int round) {}

  private final Decisions decisions;
  private final int ranks;
  private final Int2ObjectOpenHashMap<SequencedMap<Visit, Integer>> outcomesOnPath =
      new Int2ObjectOpenHashMap<>();

  DivergentBranches(Trace trace) {
    this.decisions = trace.decisions();
    this.ranks = trace.roster().size();
  }

  /// The two sides of one communicator choose the branch; the text then covers all of both sides.
  ///
  /// @param sites the calls in question
  Optional<Citation> between(
      RankList some, RankList someOthers, RankList all, RankList allOthers, List<CallSite> sites) {
    if (some.isEmpty() || someOthers.isEmpty()) {
      return Optional.empty();
    }
    List<Visit> dividing = dividing(some, someOthers);
    // The first branch around the call decided it. Without one, an early exit or a changed argument
    // did.
    return dividing.stream()
        .filter(visit -> encloses(visit, sites))
        .findFirst()
        .or(() -> dividing.isEmpty() ? Optional.empty() : Optional.of(dividing.getLast()))
        .map(visit -> describe(visit, all.with(allOthers)));
  }

  /// The two ends of a message differ by design, so only a branch at which the culprits left all
  /// other ranks counts, and none that gives the `partner` its role.
  Optional<Citation> ofMessage(RankList culprits, @Nullable CallSite partner) {
    RankList everyone = RankList.range(0, ranks);
    if (culprits.isEmpty() || decisions.size() == 1) {
      return Optional.empty();
    }
    return dividing(culprits, everyone.without(culprits)).stream()
        .filter(visit -> partner == null || !encloses(visit, List.of(partner)))
        .findFirst()
        .map(visit -> describe(visit, everyone));
  }

  /// The visits, in order, that both sides made and at which none of one went the way of the other.
  private List<Visit> dividing(RankList one, RankList other) {
    List<Map<Visit, Integer>> ownSide = paths(one);
    List<Map<Visit, Integer>> otherSide = paths(other);
    return ownSide.getFirst().keySet().stream()
        .filter(
            visit ->
                otherSide.stream().anyMatch(path -> path.containsKey(visit))
                    && divides(visit, ownSide, otherSide))
        .toList();
  }

  private List<Map<Visit, Integer>> paths(RankList ranks) {
    return ranks.stream()
        .map(decisions::pathOf)
        .distinct()
        .limit(MAX_PATHS)
        .<Map<Visit, Integer>>mapToObj(this::outcomes)
        .toList();
  }

  private static boolean divides(
      Visit visit, List<Map<Visit, Integer>> one, List<Map<Visit, Integer>> other) {
    return one.stream()
        .map(path -> path.get(visit))
        .filter(Objects::nonNull)
        .noneMatch(outcome -> other.stream().anyMatch(path -> outcome.equals(path.get(visit))));
  }

  private boolean encloses(Visit visit, List<CallSite> sites) {
    Decisions.Branch branch = decisions.branches().get(visit.branch());
    return sites.stream()
        .flatMap(site -> site.frames().stream())
        .map(frame -> frame.location().line())
        .anyMatch(line -> line >= branch.location().line() && line <= branch.lastLine());
  }

  private SequencedMap<Visit, Integer> outcomes(int path) {
    return outcomesOnPath.computeIfAbsent(
        path,
        _ -> {
          IntArrayList steps = new IntArrayList();
          for (int step = path; step != Decisions.START; step = decisions.parent(step)) {
            steps.push(step);
          }
          IntColumn rounds = new IntColumn();
          SequencedMap<Visit, Integer> outcomes = new LinkedHashMap<>();
          while (!steps.isEmpty()) {
            int step = steps.popInt();
            outcomes.put(
                new Visit(decisions.branch(step), rounds.add(decisions.branch(step), 1)),
                decisions.outcome(step));
          }
          return outcomes;
        });
  }

  /// Every path's outcome at one visit, in one pass over the tree.
  private int[] outcomesAt(Visit visit) {
    int[] rounds = new int[decisions.size()];
    int[] outcomes = new int[decisions.size()];
    outcomes[Decisions.START] = NOT_REACHED;
    for (int path = 1; path < outcomes.length; path++) {
      boolean here = decisions.branch(path) == visit.branch();
      rounds[path] = rounds[decisions.parent(path)] + (here ? 1 : 0);
      outcomes[path] =
          here && rounds[path] == visit.round()
              ? decisions.outcome(path)
              : outcomes[decisions.parent(path)];
    }
    return outcomes;
  }

  private Citation describe(Visit visit, RankList ranks) {
    int[] outcomes = outcomesAt(visit);
    TreeMap<Integer, IntArrayList> sides = new TreeMap<>(Comparator.reverseOrder());
    ranks.stream()
        .forEach(
            rank ->
                sides
                    .computeIfAbsent(outcomes[decisions.pathOf(rank)], _ -> new IntArrayList())
                    .add(rank));
    sides.remove(NOT_REACHED);
    Decisions.Branch branch = decisions.branches().get(visit.branch());
    List<String> parts =
        sides.entrySet().stream()
            .limit(MAX_OUTCOMES)
            .map(
                side -> {
                  String outcome =
                      branch.loop()
                          ? Words.count(side.getKey(), "round")
                          : side.getKey() == 1 ? "true" : "false";
                  return outcome + " on " + RankList.sorted(side.getValue()).listed();
                })
            .toList();
    Location at = branch.location();
    String condition = at.marked().matches("[\\w.]+") ? at.marked() : "this";
    return new Citation(
        at,
        (branch.loop() ? "this loop has " : condition + " is ")
            + Words.series(parts, "and")
            + (visit.round() > 1 ? ", on pass " + Words.number(visit.round()) : ""));
  }
}
