package dev.gridlock.diagnostics.join;

import static java.util.Objects.requireNonNull;

import dev.gridlock.diagnostics.evidence.Fact;
import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Signature;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/// The calls in which stacks stand. A stack does not show a call's communicator, so that is
/// inferred: where node mates have parted ways, the rarer call is the node's, and any other is the
/// world's.
final class StackCalls {
  /// With more places than this, the ranks are simply at different points of a running program.
  private static final int MAX_PLACES = 4;

  private final TraceBuilder builder;
  private final Map<Integer, Fact> stacks = new TreeMap<>();
  private final Map<Integer, StackPosition> places = new TreeMap<>();
  private final Map<StackPosition, BitSet> ranksAt = new LinkedHashMap<>();
  private boolean moves;

  StackCalls(TraceBuilder builder) {
    this.builder = builder;
    for (Fact fact : builder.evidence.facts(FactType.STACK)) {
      int rank = builder.identities.rank(fact);
      if (rank >= 0 && fact.stack() != null) {
        StackPosition place = StackPosition.of(fact.stack());
        StackPosition earlier = places.get(rank);
        moves |=
            place != null
                && earlier != null
                && place.own()
                && earlier.own()
                && place.operation() != earlier.operation();
        stacks.put(rank, fact);
        if (place != null && earlier == null) {
          places.put(rank, place);
          ranksAt.computeIfAbsent(place, _ -> new BitSet()).set(rank);
        }
      }
    }
    long strays =
        builder.evidence.facts(FactType.STACK).stream()
            .filter(fact -> builder.identities.rank(fact) < 0)
            .count();
    if (strays > 0) {
      builder.gaps.add(
          Words.count(strays, "stack")
              + " could not be tied to a rank. Put the rank in the file's name, as in stack.rank3.txt.");
    }
  }

  /// Whether nearly every rank waits, in a few different calls, at least one of them a collective
  /// on the host. A running job does not stay like that.
  boolean isDeadlocked() {
    return !moves
        && places.size() == stacks.size()
        && 4 * places.size() >= 3 * builder.size()
        && ranksAt.size() > 1
        && ranksAt.size() <= MAX_PLACES
        && ranksAt.keySet().stream().filter(StackPosition::isCollective).count() > 1;
  }

  /// Whether the job went on after the stacks were taken: a rank that waited for its GPU has since
  /// finished.
  boolean areOvertaken(BitSet finished) {
    return ranksAt.entrySet().stream()
        .anyMatch(place -> !place.getKey().own() && place.getValue().intersects(finished));
  }

  /// Adds the calls that no other evidence records.
  void add() {
    BitSet waiting = builder.waiting();
    boolean alone = waiting.isEmpty();
    BitSet recorded = (BitSet) builder.accounted.clone();
    Map<Integer, Integer> communicators = new HashMap<>();
    boolean collectives = ranksAt.keySet().stream().anyMatch(StackPosition::isCollective);
    boolean isDeadlocked = isDeadlocked();
    boolean placed =
        stacks.keySet().stream().noneMatch(rank -> builder.identities.host(rank).isEmpty());
    // Without hosts, a large part of the job at another place may well be bystanders.
    boolean telling =
        !moves
            && (placed
                || ranksAt.values().stream()
                    .anyMatch(ranks -> 4 * ranks.cardinality() >= 3 * builder.size()));
    if (collectives && !moves && !telling) {
      builder.gaps.add(
          "The stacks do not show which ranks share a host. Add the job's log, written with NCCL_DEBUG=INFO.");
    }
    if (placed && !moves && ranksAt.size() <= MAX_PLACES) {
      builder.nodes().values().forEach(node -> inferNode(node, communicators));
    }
    Map<StackPosition, Integer> worlds = new HashMap<>();
    // Waits in Python hide in plain frames such as `loss.item()`, so only a lone rank stands out.
    boolean standsOut =
        stacks.size() - places.size() <= Math.max(1, builder.size() / 8)
            && 2 * places.size() >= stacks.size();
    StackPosition any = new StackPosition(Operation.COLLECTIVE, null, false);
    stacks.forEach(
        (rank, fact) -> {
          StackPosition place = places.get(rank);
          if (place == null) {
            builder.accounted.set(rank, standsOut || recorded.get(rank));
          } else if (place.isCollective() && telling && !isLogged(place, waiting)) {
            add(
                rank,
                place,
                place.operation(),
                communicators.computeIfAbsent(
                    rank, _ -> worlds.computeIfAbsent(place, _ -> world())),
                fact);
          } else if (!waiting.get(rank)
              && !isLogged(place, waiting)
              && (collectives ? telling && isDeadlocked : alone && !place.own())) {
            add(rank, place, Operation.COLLECTIVE, worlds.computeIfAbsent(any, _ -> world()), fact);
          } else if (!waiting.get(rank)) {
            add(rank, place, Operation.SYNC, Communicator.NONE, fact);
          }
        });
  }

  /// Whether it is a creation that the log shows pending, if only for another rank at that place.
  private boolean isLogged(StackPosition place, BitSet waiting) {
    return place.operation() == Operation.NCCL_INIT
        && requireNonNull(ranksAt.get(place)).intersects(waiting);
  }

  private int world() {
    return builder.communicator(
        TraceBuilder.WORLD, Communicator.Kind.HOST, RankList.range(0, builder.size()), false);
  }

  private void inferNode(RankList node, Map<Integer, Integer> communicators) {
    List<StackPosition> here =
        node.stream().mapToObj(places::get).filter(Objects::nonNull).distinct().toList();
    Optional<StackPosition> local =
        here.stream()
            .filter(StackPosition::isCollective)
            .min(
                Comparator.comparing(
                        (StackPosition place) -> place.operation() != Operation.NCCL_INIT)
                    .thenComparingInt(place -> requireNonNull(ranksAt.get(place)).cardinality()));
    if (here.size() > 1 && local.isPresent()) {
      int communicator =
          builder.communicator(
              node.size() == builder.size() ? TraceBuilder.WORLD : TraceBuilder.NODE,
              Communicator.Kind.HOST,
              node,
              false);
      node.stream()
          .filter(rank -> local.get().equals(places.get(rank)))
          .forEach(rank -> communicators.put(rank, communicator));
    }
  }

  private void add(
      int rank, StackPosition place, Operation operation, int communicator, Fact stack) {
    int call = builder.call(rank, communicator, Signature.of(operation), Calls.HOST, stack.at());
    if (place.site() != null) {
      builder.calls.setSite(call, builder.calls.sites().intern(place.site()));
    }
    builder.accounted.set(rank);
  }
}
