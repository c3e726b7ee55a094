package dev.gridlock.diagnostics.identity;

import static java.util.Objects.requireNonNull;

import dev.gridlock.simulator.trace.RankList;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Infers the members of a communicator that the evidence shows only in part, from the
/// communicators that are known.
public final class Members {
  /// A job has few axes. Trying more than this many splits would only find coincidences.
  private static final int MAX_STRIDES = 64;

  private final int world;
  private final Set<RankList> models;

  /// Each model's ranks, counted from its first. A large job has many communicators, but few
  /// shapes.
  private final List<List<Integer>> shapes;

  /// Takes the size of the job, and communicators or hosts as models, the likeliest first.
  public Members(int world, Collection<RankList> models) {
    this.world = world;
    this.models = new LinkedHashSet<>(models);
    shapes =
        this.models.stream()
            .map(model -> model.stream().mapToObj(rank -> rank - model.get(0)).toList())
            .distinct()
            .toList();
  }

  /// The models that have each known member at its position.
  ///
  /// @param known job-wide ranks by their position in the communicator
  public List<RankList> matching(SortedMap<Integer, Integer> known) {
    return models.stream()
        .filter(
            model ->
                known.entrySet().stream()
                    .allMatch(member -> model.indexOf(member.getValue()) == member.getKey()))
        .toList();
  }

  /// A communicator with the shape of a model, or else an evenly spaced one. Null if the known
  /// members do not settle it.
  public @Nullable RankList complete(int size, SortedMap<Integer, Integer> known) {
    if (known.isEmpty()
        || size > world
        || known.lastKey() >= size
        || Set.copyOf(known.values()).size() < known.size()) {
      return null;
    }
    if (known.size() == size) {
      return RankList.of(known.values().stream().mapToInt(rank -> rank).toArray());
    }
    int anchor = known.firstKey();
    int base = requireNonNull(known.get(anchor));
    List<RankList> fitting =
        shapes.stream()
            .filter(model -> model.size() == size)
            .map(
                model ->
                    fit(
                        size,
                        position -> model.get(position) - model.get(anchor) + base,
                        known,
                        world))
            .filter(Objects::nonNull)
            .distinct()
            .toList();
    // If several shapes fit, prefer one that gives a new communicator.
    List<RankList> fresh =
        fitting.size() > 1
            ? fitting.stream().filter(list -> !models.contains(list)).toList()
            : fitting;
    if (fresh.size() == 1) {
      return fresh.getFirst();
    }
    if (known.size() == 1 && size < world) {
      return null;
    }
    int last = known.lastKey();
    int stride = last == anchor ? 1 : (requireNonNull(known.get(last)) - base) / (last - anchor);
    return stride == 0
        ? null
        : fit(size, position -> base + (position - anchor) * stride, known, world);
  }

  /// The ranks `seen`, whose positions are not known, with those that give them the shape of a
  /// larger model. Only ranks that left no record can be added.
  public RankList extend(RankList seen, IntPredicate hasRecord) {
    for (List<Integer> shape : shapes) {
      for (int position = 0;
          shape.size() > seen.size() && position <= shape.size() - seen.size();
          position++) {
        int shift = seen.get(0) - shape.get(position);
        RankList shifted = fit(shape.size(), at -> shape.get(at) + shift, Map.of(), world);
        if (shifted != null
            && seen.stream().allMatch(shifted::contains)
            && shifted.without(seen).stream().noneMatch(hasRecord)) {
          return shifted;
        }
      }
    }
    return seen;
  }

  /// The ways in which programs split all ranks: by host, into blocks and at a stride. Each gives
  /// the number of a rank's group.
  public static List<IntUnaryOperator> plausibleSplits(int world, IntUnaryOperator host) {
    List<IntUnaryOperator> splits = new ArrayList<>(List.of(host));
    IntStream.range(2, world)
        .filter(size -> world % size == 0)
        .limit(MAX_STRIDES)
        .forEach(size -> splits.addAll(List.of(rank -> rank / size, rank -> rank % size)));
    return splits;
  }

  private static @Nullable RankList fit(
      int size, IntUnaryOperator rankAt, Map<Integer, Integer> known, int world) {
    if (known.entrySet().stream()
        .anyMatch(member -> rankAt.applyAsInt(member.getKey()) != member.getValue())) {
      return null;
    }
    int[] ranks = IntStream.range(0, size).map(rankAt).toArray();
    return IntStream.of(ranks).allMatch(rank -> rank >= 0 && rank < world)
        ? RankList.of(ranks)
        : null;
  }
}
