package dev.gridlock.diagnostics.explain;

import dev.gridlock.diagnostics.stacks.StackPosition;
import dev.gridlock.simulator.analysis.CallAlignment;
import dev.gridlock.simulator.report.CallDiff;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Trace;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// A culprit's collectives beside those of the peer that is most like it.
///
/// @param own the culprit's calls from the point at which both records begin
record PeerDiff(CallDiff diff, List<Integer> own, List<Integer> peers) {
  private static final int PEERS_TRIED = 4;

  /// Older calls are not looked at.
  private static final int HORIZON = 20_000;

  /// Empty if no peer shares a collective with it, or if their calls do not differ.
  static Optional<PeerDiff> of(Trace trace, int rank, RankList peers) {
    return peers.stream()
        .limit(PEERS_TRIED)
        .mapToObj(peer -> between(trace, rank, peer))
        .filter(each -> each.diff.firstDifference() < each.diff.rows().size())
        .max(Comparator.comparingInt(each -> each.own.size() + each.peers.size()));
  }

  private static PeerDiff between(Trace trace, int rank, int peer) {
    Calls calls = trace.calls();
    List<Integer> own = shared(trace, rank, peer);
    List<Integer> others = shared(trace, peer, rank);
    // A ring buffer keeps another stretch of the past on each rank.
    Map<Integer, Integer> starts = new HashMap<>();
    for (List<Integer> side : List.of(own, others)) {
      Set<Integer> met = new HashSet<>();
      side.stream()
          .filter(call -> met.add(calls.communicator(call)))
          .forEach(call -> starts.merge(calls.communicator(call), calls.sequence(call), Math::max));
    }
    List<List<Integer>> sides =
        Stream.of(own, others)
            .map(
                side ->
                    side.stream()
                        .filter(
                            call ->
                                calls.sequence(call)
                                    >= starts.getOrDefault(calls.communicator(call), 0))
                        .toList())
            .toList();
    Map<Integer, Object> places = new HashMap<>();
    // A root and the other members often call from different lines.
    IntFunction<Object> key =
        call ->
            List.of(
                calls.communicator(call),
                calls.operation(call),
                calls.signature(call).count(),
                calls.signature(call).dtype(),
                calls.operation(call).hasRoot()
                    ? ""
                    : places.computeIfAbsent(calls.siteNumber(call), _ -> place(calls, call)));
    return new PeerDiff(
        new CallDiff(
            rank,
            peer,
            CallAlignment.align(side(sides.getFirst(), key), side(sides.getLast(), key))),
        sides.getFirst(),
        sides.getLast());
  }

  private static CallAlignment.Side side(List<Integer> calls, IntFunction<Object> key) {
    return new CallAlignment.Side(calls.stream().mapToInt(call -> call).toArray(), key);
  }

  private static Object place(Calls calls, int call) {
    CallSite stack = calls.stack(call);
    return stack == null || !stack.location().file().endsWith(".py")
        ? ""
        : StackPosition.of(stack).key();
  }

  /// The rank's collectives that `other` takes part in. One that is only known to have been made,
  /// and not what it was, is left out.
  private static List<Integer> shared(Trace trace, int rank, int other) {
    Calls calls = trace.calls();
    return IntStream.range(Math.max(0, trace.callCount(rank) - HORIZON), trace.callCount(rank))
        .map(position -> trace.call(rank, position))
        .filter(
            call ->
                calls.operation(call).role() == Operation.Role.COLLECTIVE
                    && (calls.operation(call) != Operation.COLLECTIVE || calls.stack(call) != null)
                    && calls.communicator(call) != Communicator.NONE
                    && trace.communicatorOf(call).members().contains(other))
        .boxed()
        .toList();
  }

  /// How many calls the two have in common before the first difference.
  int shared() {
    int row = diff.firstDifference();
    return row == 0 ? 0 : own.indexOf(diff.rows().get(row - 1).call()) + 1;
  }

  /// The culprit's calls from the first difference on.
  List<Integer> ownRest() {
    return own.subList(shared(), own.size());
  }

  List<Integer> peerRest() {
    return peers.subList(shared(), peers.size());
  }
}
