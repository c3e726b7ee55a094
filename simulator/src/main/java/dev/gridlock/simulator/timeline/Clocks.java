package dev.gridlock.simulator.timeline;

import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Operation;
import it.unimi.dsi.fastutil.longs.Long2ObjectLinkedOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// Aligns the hosts' clocks from the calls themselves. No member of an all-reduce ends before
/// another starts, and no message is received before it is sent. Clocks that keep to that are left
/// alone; otherwise they are moved so that the members end together.
final class Clocks {
  private static final Set<Operation> NEED_ALL =
      EnumSet.of(
          Operation.ALL_REDUCE, Operation.ALL_GATHER, Operation.REDUCE_SCATTER, Operation.BARRIER);

  private static final long SLACK = 5_000;
  private static final int MAX_ROUNDS = 8;

  /// What the calls say about the amount to add to clock `to`, beyond what is added to `from`.
  private static final class Pair {
    final int from;
    final int to;
    final LongArrayList byCollectives = new LongArrayList();
    final LongArrayList byMessages = new LongArrayList();
    long least = Long.MIN_VALUE;
    long most = Long.MAX_VALUE;

    Pair(int from, int to) {
      this.from = from;
      this.to = to;
    }

    boolean isFirm() {
      return !byCollectives.isEmpty();
    }

    long difference() {
      // A buffered send ends long before its receive, so messages only correct what they must.
      if (!isFirm() && least <= 0 && most >= 0) {
        return 0;
      }
      long median = Medians.lower((isFirm() ? byCollectives : byMessages).toLongArray());
      return least <= most ? Math.clamp(median, least, most) : median;
    }
  }

  private final Calls calls;
  private final Matching matching;
  private final IntUnaryOperator clockOf;
  private final Long2ObjectLinkedOpenHashMap<Pair> pairs = new Long2ObjectLinkedOpenHashMap<>();

  private Clocks(Calls calls, Matching matching, IntUnaryOperator clockOf) {
    this.matching = matching;
    this.calls = calls;
    this.clockOf = clockOf;
  }

  /// What to add to each clock. `clockOf` tells by which one a call was timed. Clocks with the same
  /// number in `shared` are those of one host, and move together unless the calls rule that out.
  static long[] offsets(Calls calls, Matching matching, int[] shared, IntUnaryOperator clockOf) {
    Clocks byHost = new Clocks(calls, matching, call -> shared[clockOf.applyAsInt(call)]);
    long[] ofHosts = byHost.align(shared.length);
    return byHost.raiseLateClocks(ofHosts.clone())
        ? new Clocks(calls, matching, clockOf).align(shared.length)
        : Arrays.stream(shared).mapToLong(host -> ofHosts[host]).toArray();
  }

  private long[] align(int clocks) {
    if (!raiseLateClocks(new long[clocks])) {
      return new long[clocks];
    }
    telling()
        .forEach(
            match -> {
              int first = matching.first(match);
              for (int call = matching.next(first);
                  call != Calls.NONE;
                  call = matching.next(call)) {
                compare(first, call, matching.isCollective(match));
              }
            });
    long[] offsets = solve(clocks);
    // Where members end far apart, that can leave contradictions. Drifting clocks have no solution.
    long[] raised = offsets.clone();
    for (int round = 0; round < MAX_ROUNDS; round++) {
      if (!raiseLateClocks(raised)) {
        return raised;
      }
    }
    return offsets;
  }

  private IntStream telling() {
    return IntStream.range(0, matching.matches())
        .filter(
            match ->
                !matching.isCollective(match)
                    || NEED_ALL.contains(calls.operation(matching.first(match))));
  }

  /// Puts forward each clock by which a call ends before the last member starts. Says if any did.
  private boolean raiseLateClocks(long[] offsets) {
    boolean any = false;
    for (int match : telling().toArray()) {
      long last = Long.MIN_VALUE;
      for (int call = matching.first(match); call != Calls.NONE; call = matching.next(call)) {
        if (calls.start(call) != 0 && calls.operation(call) != Operation.RECV) {
          last = Math.max(last, calls.start(call) + offsets[clockOf.applyAsInt(call)]);
        }
      }
      for (int call = matching.first(match); call != Calls.NONE; call = matching.next(call)) {
        int clock = clockOf.applyAsInt(call);
        if (calls.end(call) != 0
            && calls.operation(call) != Operation.SEND
            && calls.end(call) + offsets[clock] + SLACK < last) {
          offsets[clock] = last - calls.end(call);
          any = true;
        }
      }
    }
    return any;
  }

  private void compare(int one, int other, boolean collective) {
    int a = clockOf.applyAsInt(one) < clockOf.applyAsInt(other) ? one : other;
    int b = one + other - a;
    int from = clockOf.applyAsInt(a);
    int to = clockOf.applyAsInt(b);
    if (from == to
        || calls.start(a) == 0
        || calls.start(b) == 0
        || calls.end(a) == 0
        || calls.end(b) == 0) {
      return;
    }
    Pair pair = pairs.computeIfAbsent((long) from << 32 | to, _ -> new Pair(from, to));
    (collective ? pair.byCollectives : pair.byMessages).add(calls.end(a) - calls.end(b));
    if (calls.operation(b) != Operation.SEND) {
      pair.least = Math.max(pair.least, calls.start(a) - calls.end(b));
    }
    if (calls.operation(a) != Operation.SEND) {
      pair.most = Math.min(pair.most, calls.end(a) - calls.start(b));
    }
  }

  /// Spreads out from each clock that is not yet placed, along collectives before messages.
  private long[] solve(int clocks) {
    List<List<Pair>> pairsOf = Stream.<List<Pair>>generate(ArrayList::new).limit(clocks).toList();
    for (Pair pair : pairs.values()) {
      pairsOf.get(pair.from).add(pair);
      pairsOf.get(pair.to).add(pair);
    }
    long[] offsets = new long[clocks];
    BitSet placed = new BitSet();
    Queue<Pair> open =
        new PriorityQueue<>(
            Comparator.<Pair>comparingInt(pair -> -pair.byCollectives.size())
                .thenComparingInt(pair -> -pair.byMessages.size()));
    for (int root = 0; root < clocks; root = placed.nextClearBit(root)) {
      placed.set(root);
      open.addAll(pairsOf.get(root));
      while (!open.isEmpty()) {
        Pair pair = open.remove();
        int next = placed.get(pair.from) ? pair.to : pair.from;
        if (!placed.get(next)) {
          offsets[next] =
              next == pair.to
                  ? offsets[pair.from] + pair.difference()
                  : offsets[pair.to] - pair.difference();
          placed.set(next);
          open.addAll(pairsOf.get(next));
        }
      }
    }
    return offsets;
  }
}
