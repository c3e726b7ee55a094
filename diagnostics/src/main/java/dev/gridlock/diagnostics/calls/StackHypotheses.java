package dev.gridlock.diagnostics.calls;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import dev.gridlock.diagnostics.stacks.StackPosition;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.RankList;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Chooses the communicators of ranks whose stacks stand in different collectives.
///
/// A stack does not show a communicator. Two ranks that wait at an earlier line than the rest may
/// have made a call too many, or a third member of their row may have skipped it. So each plausible
/// split of the job is tried. The one that needs the fewest deviating ranks is taken, unless
/// another needs as few and blames others.
final class StackHypotheses {
  /// The ranks of one `branch` of the program wait on `groups`, and all others on the world.
  ///
  /// @param deviants the ranks that would be at fault, or null if a group has no majority
  record Hypothesis(
      RankList branch, List<RankList> groups, int cost, @Nullable RankList deviants) {}

  private final int ranks;
  private final Map<Integer, StackPosition> positions;
  private final Map<Integer, List<Object>> places = new HashMap<>();

  /// The number of user frames that all ranks share.
  private final int depth;

  StackHypotheses(int ranks, Map<Integer, StackPosition> positions) {
    this.ranks = ranks;
    this.positions = positions;
    positions.forEach((rank, position) -> places.put(rank, position.key()));
    List<List<CallSite>> paths = positions.values().stream().map(StackPosition::path).toList();
    depth =
        IntStream.iterate(0, at -> at + 1)
            .filter(
                at ->
                    paths.stream().anyMatch(path -> path.size() <= at + 1)
                        || paths.stream()
                                .map(path -> StackPosition.key(path.get(at)))
                                .distinct()
                                .count()
                            > 1)
            .findFirst()
            .orElseThrow();
  }

  /// The frame at which a rank's stack leaves the others.
  CallSite fork(int rank) {
    return position(rank).path().get(depth);
  }

  private StackPosition position(int rank) {
    return requireNonNull(positions.get(rank));
  }

  /// Empty if the stacks cannot tell.
  Optional<Hypothesis> choose(List<IntUnaryOperator> splits) {
    List<Hypothesis> fitting = new ArrayList<>();
    RankList all = RankList.range(0, ranks);
    fitting.add(weigh(RankList.EMPTY, List.of(all), places::get));
    for (RankList branch : earlierBranches()) {
      // Scripts often do something on rank 0 alone.
      boolean firstAlone =
          branch.equals(RankList.of(0)) && positions.size() == ranks && position(0).isPython();
      if (!firstAlone
          && branch.stream()
              .mapToObj(this::position)
              .allMatch(position -> position.isCollective() && !position.world())) {
        splits.stream()
            .map(split -> groups(split, branch))
            .filter(
                groups ->
                    groups.stream().noneMatch(group -> group.size() == ranks || isComplete(group)))
            .forEach(
                groups ->
                    fitting.add(
                        weigh(
                            branch,
                            groups,
                            rank -> branch.contains(rank) ? places.get(rank) : List.of())));
      }
    }
    // Pairs fit any lone rank. Several ranks of an MPI program that are each alone in one call are
    // more simply explained by that call than by as many partners that skipped it.
    fitting.removeIf(
        each ->
            each.deviants() == null
                && each.groups().size() > 1
                && !position(each.branch().get(0)).isPython());
    Hypothesis best = Collections.min(fitting, Comparator.comparingInt(Hypothesis::cost));
    return Optional.of(best)
        .filter(
            _ ->
                best.deviants() != null
                    && fitting.stream()
                        .allMatch(
                            each ->
                                each.cost() > best.cost()
                                    || Objects.equals(each.deviants(), best.deviants())));
  }

  /// The ranks at each fork but the last. Without line numbers, any of them may be the earlier.
  private List<RankList> earlierBranches() {
    List<RankList> branches =
        positions.keySet().stream()
            .collect(
                groupingBy(
                    rank -> StackPosition.key(fork(rank)),
                    TreeMap::new,
                    Collectors.toCollection(IntArrayList::new)))
            .values()
            .stream()
            .map(RankList::sorted)
            .sorted(
                Comparator.comparingInt((RankList branch) -> fork(branch.get(0)).location().line())
                    .thenComparingInt(RankList::size))
            .toList();
    return fork(branches.getLast().get(0)).location().line() == 0
        ? branches
        : branches.subList(0, branches.size() - 1);
  }

  private List<RankList> groups(IntUnaryOperator split, RankList branch) {
    Map<Integer, IntArrayList> members = new LinkedHashMap<>();
    IntStream.range(0, ranks)
        .forEach(
            rank ->
                members.computeIfAbsent(split.applyAsInt(rank), _ -> new IntArrayList()).add(rank));
    return members.values().stream()
        .filter(group -> group.intStream().anyMatch(branch::contains))
        .map(RankList::sorted)
        .toList();
  }

  /// A group with all its members in one call would not be stuck there.
  private boolean isComplete(RankList group) {
    return group.stream()
        .allMatch(
            rank ->
                places.containsKey(rank)
                    && Objects.equals(places.get(rank), places.get(group.get(0))));
  }

  private Hypothesis weigh(
      RankList branch, List<RankList> groups, Function<Integer, @Nullable Object> place) {
    IntArrayList deviants = new IntArrayList();
    int cost = 0;
    boolean decided = true;
    for (RankList group : groups) {
      List<List<Integer>> sides =
          group.stream()
              .filter(places::containsKey)
              .boxed()
              .collect(groupingBy(rank -> requireNonNull(place.apply(rank))))
              .values()
              .stream()
              .sorted(Comparator.comparingInt(List::size))
              .toList();
      List<Integer> odd =
          sides.subList(0, sides.size() - 1).stream().flatMap(List::stream).toList();
      deviants.addAll(odd);
      // If all that are seen are in one call, a member without a stack is missing from it.
      cost += Math.max(1, odd.size());
      decided &= sides.getLast().size() > odd.size();
    }
    return new Hypothesis(branch, groups, cost, decided ? RankList.sorted(deviants) : null);
  }
}
