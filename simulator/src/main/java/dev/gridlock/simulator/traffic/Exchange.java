package dev.gridlock.simulator.traffic;

import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Counts;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Signature;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.function.IntFunction;
import java.util.function.IntToLongFunction;

/// Who sends how many bytes to whom in one match. Members are positions in `ranks`.
///
/// Messages, all-to-alls, gathers and scatters go straight to their peers. The other collectives
/// are counted as NCCL's ring, which visits the members of one node after another.
public final class Exchange {
  /// Receives `bytes` for each member from `first` up to, but without, `end`.
  public interface Runs {
    void accept(int first, int end, long bytes);
  }

  private final Operation operation;
  private final RankList ranks;
  private final IntFunction<Signature> signatures;
  private final int[] ring;
  private final int[] next;

  /// `place` orders the ring; it is equal for the ranks of one node.
  Exchange(RankList ranks, IntFunction<Signature> signatures, IntToLongFunction place) {
    this.operation = signatures.apply(0).operation();
    this.ranks = ranks;
    this.signatures = signatures;
    long[] places = new long[ranks.size()];
    Arrays.setAll(places, member -> place.applyAsLong(ranks.get(member)));
    ring = new int[places.length];
    Arrays.setAll(ring, member -> member);
    IntArrays.mergeSort(ring, (a, b) -> Long.compare(places[a], places[b]));
    next = new int[ring.length];
    for (int i = 0; i < ring.length; i++) {
      next[ring[i]] = ring[(i + 1) % ring.length];
    }
  }

  /// Of a match that all its members have joined.
  static Exchange of(Calls calls, Matching matching, int match, IntToLongFunction place) {
    int[] joined = matching.calls(match);
    RankList ranks =
        matching.isCollective(match)
            ? matching.communicator(match).members()
            : RankList.of(calls.rank(joined[0]), calls.rank(joined[1]));
    return new Exchange(ranks, member -> calls.signature(joined[member]), place);
  }

  public Operation operation() {
    return operation;
  }

  /// For a message, its sender and its receiver.
  public RankList ranks() {
    return ranks;
  }

  /// The members, node by node.
  int[] ring() {
    return ring;
  }

  /// What one member sends. An all-to-all includes the part that it keeps.
  public void sends(int member, Runs runs) {
    Signature call = signatures.apply(member);
    int size = ranks.size();
    long bytes = Math.multiplyExact(Math.max(0, call.count()), call.elementBytes());
    int root = Math.clamp(call.root(), 0, size - 1);
    Counts uneven = call.sends();
    if (uneven != null) {
      int first = 0;
      for (Counts.Run run : uneven.runs()) {
        runs.accept(
            first, first + run.members(), Math.multiplyExact(run.count(), call.elementBytes()));
        first += run.members();
      }
      return;
    }
    switch (operation) {
      case ALL_TO_ALL -> runs.accept(0, size, bytes);
      case SCATTER -> runs.accept(0, size, member == root ? bytes : 0);
      case GATHER -> runs.accept(root, root + 1, bytes);
      case SEND -> runs.accept(1, 2, member == 0 ? bytes : 0);
      default ->
          runs.accept(
              next[member], next[member] + 1, size == 1 ? 0 : alongRing(member, root, bytes));
    }
  }

  private long alongRing(int member, int root, long bytes) {
    int size = ranks.size();
    return switch (operation) {
      case ALL_REDUCE -> Math.multiplyExact(bytes - bytes / size, 2);
      case ALL_GATHER, REDUCE_SCATTER -> Math.multiplyExact(bytes, size - 1);
      case BROADCAST -> next[member] == root ? 0 : bytes;
      case REDUCE -> member == root ? 0 : bytes;
      default -> 0;
    };
  }
}
