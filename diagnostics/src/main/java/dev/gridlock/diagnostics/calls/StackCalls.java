package dev.gridlock.diagnostics.calls;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import dev.gridlock.diagnostics.evidence.Fact;
import dev.gridlock.diagnostics.identity.Members;
import dev.gridlock.diagnostics.lives.Life;
import dev.gridlock.diagnostics.stacks.FrameTable;
import dev.gridlock.diagnostics.stacks.StackPosition;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Signature;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/// The calls in which stacks stand, for the ranks that no other record shows waiting.
@SuppressWarnings("BadInstanceof") // It tests for null and names the value in one step.
final class StackCalls {
  private final TraceBuilder builder;
  private final BitSet waiting;
  private final BitSet recorded;
  private final Map<Integer, List<Integer>> hostCalls;
  private final Map<Integer, StackPosition> positions = new TreeMap<>();

  private StackCalls(TraceBuilder builder) {
    this.builder = builder;
    waiting = builder.waiting();
    hostCalls =
        builder
            .pending()
            .filter(call -> builder.calls.lane(call) == Calls.HOST)
            .boxed()
            .collect(groupingBy(builder.calls::rank));
    recorded = (BitSet) builder.accounted.clone();
    for (int rank = 0; rank < builder.size(); rank++) {
      Life life = builder.lives.of(rank);
      if (life.stack() instanceof Fact fact
          && fact.stack() != null
          && life.death() == null
          && !life.hasFinished()
          && !life.isFrozen()) {
        positions.put(rank, StackPosition.of(fact.stack()));
      }
    }
  }

  /// @param stopped whether the job is known to have stood still when the stacks were taken
  static void add(TraceBuilder builder, boolean stopped) {
    new StackCalls(builder).addAll(stopped);
  }

  private void addAll(boolean stopped) {
    Map<Integer, StackPosition> stuck = new TreeMap<>();
    BitSet busy = new BitSet();
    List<Object> hiddenWait = stopped ? hiddenWait() : List.of();
    long unsure =
        positions.entrySet().stream()
            .filter(
                each ->
                    !waiting.get(each.getKey())
                        && each.getValue().mayWait()
                        && !each.getValue().communicates())
            .count();
    positions.forEach(
        (rank, position) -> {
          // A whole record would show the collective that a rank waits for on its GPU. If most
          // ranks
          // wait without one, the record is blind to it, as to the replay of a CUDA graph.
          boolean ownWork =
              recorded.get(rank)
                  && !waiting.isEmpty()
                  && !position.communicates()
                  && 2 * unsure < builder.size();
          if (waiting.get(rank)) {
            lendSite(rank, position);
          } else if (builder.lives.of(rank).symptom() == null
              && !position.key().equals(hiddenWait)
              && (!position.mayWait() || ownWork)) {
            busy.set(rank);
          } else if (!isLoggedCreation(position)) {
            stuck.put(rank, position);
          }
        });
    // Waits in Python hide in plain frames such as `loss.item()`, so only a lone rank stands out.
    boolean standsOut =
        busy.cardinality() <= Math.max(1, builder.size() / 8)
            && stuck.size() + waiting.cardinality() >= busy.cardinality();
    busy.stream()
        .filter(
            rank ->
                standsOut
                    || requireNonNull(positions.get(rank)).activity() == FrameTable.Activity.LOCAL)
        .forEach(builder.accounted::set);
    if (stopped) {
      addCollectives(stuck);
    }
    stuck.forEach(
        (rank, position) -> add(rank, position.operation(), Communicator.NONE, position.site()));
  }

  /// The plain line, such as `loss.item()`, at which most ranks stand while all others are
  /// certainly busy with something of their own. Empty if there is none.
  private List<Object> hiddenWait() {
    Map<List<Object>, Long> places =
        positions.values().stream()
            .filter(position -> position.activity() != FrameTable.Activity.LOCAL)
            .collect(groupingBy(StackPosition::key, Collectors.counting()));
    long there = places.values().stream().mapToLong(count -> count).sum();
    return waiting.isEmpty()
            && places.size() == 1
            && 2 * there > builder.size()
            && there < positions.size()
        ? places.keySet().iterator().next()
        : List.of();
  }

  /// A creation blocks its host, so the stack shows where it was called.
  private void lendSite(int rank, StackPosition position) {
    if (position.activity() == FrameTable.Activity.CREATION
        || (position.communicates() && !position.isPython())) {
      hostCalls
          .getOrDefault(rank, List.of())
          .forEach(call -> builder.setStack(call, position.site()));
    }
  }

  /// Whether it is a creation that the log shows pending, if only for another rank at that place.
  private boolean isLoggedCreation(StackPosition position) {
    return position.activity() == FrameTable.Activity.CREATION
        && waiting.stream()
            .mapToObj(positions::get)
            .anyMatch(other -> other != null && other.key().equals(position.key()));
  }

  /// Adds the collectives whose communicator can be inferred, and takes them out of `stuck`.
  private void addCollectives(Map<Integer, StackPosition> stuck) {
    // Python's hosts run ahead of their GPUs, so only their collectives are compared, and only if
    // no
    // record shows what they wait for. MPI's calls are in no such record.
    Map<Integer, StackPosition> compared = new TreeMap<>(positions);
    compared
        .entrySet()
        .removeIf(
            each ->
                each.getValue().isPython()
                    ? !waiting.isEmpty()
                        || !stuck.containsKey(each.getKey())
                        || !each.getValue().isCollective()
                    : !each.getValue().mayWait());
    if (compared.keySet().stream()
        .noneMatch(
            rank -> stuck.get(rank) instanceof StackPosition position && position.isCollective())) {
      return;
    }
    StackHypotheses hypotheses = new StackHypotheses(builder.size(), compared);
    StackHypotheses.Hypothesis chosen =
        hypotheses
            .choose(
                Members.plausibleSplits(
                    builder.size(), rank -> builder.identities.host(rank).hashCode()))
            .orElse(null);
    if (chosen == null) {
      return;
    }
    Set<RankList> nodes = Set.copyOf(builder.identities.nodes().values());
    // Within one function, the groups can have got to different calls.
    boolean alike =
        chosen.branch().stream()
                .mapToObj(rank -> requireNonNull(positions.get(rank)).key())
                .distinct()
                .count()
            == 1;
    for (RankList group : chosen.branch().isEmpty() ? List.<RankList>of() : chosen.groups()) {
      int communicator = communicator(builder.shape(group, nodes.contains(group)), group);
      for (int rank : group.stream().filter(chosen.branch()::contains).toArray()) {
        if (stuck.remove(rank) instanceof StackPosition position) {
          add(
              rank,
              alike ? position.operation() : Operation.COLLECTIVE,
              communicator,
              alike ? position.site() : hypotheses.fork(rank));
        }
      }
    }
    // Beside smaller groups, all that counts is that the other ranks have gone on.
    int world = communicator(TraceBuilder.WORLD, RankList.range(0, builder.size()));
    for (int rank : compared.keySet()) {
      if (stuck.get(rank) instanceof StackPosition position
          && (position.isCollective() || !chosen.branch().isEmpty())) {
        add(
            rank,
            position.isCollective() ? position.operation() : Operation.COLLECTIVE,
            world,
            position.site());
        stuck.remove(rank);
      }
    }
  }

  private int communicator(String name, RankList members) {
    return builder.communicator(name, Communicator.Kind.HOST, members, false);
  }

  private void add(int rank, Operation operation, int communicator, CallSite site) {
    Location at = requireNonNull(builder.lives.of(rank).stack()).at();
    builder.setStack(
        builder.call(rank, communicator, Signature.of(operation), Calls.HOST, at), site);
    builder.accounted.set(rank);
  }
}
