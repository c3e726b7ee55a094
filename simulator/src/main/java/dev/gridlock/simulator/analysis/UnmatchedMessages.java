package dev.gridlock.simulator.analysis;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.report.Candidate;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Citation;
import dev.gridlock.simulator.report.Doubt;
import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Trace;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntToLongFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// Findings for two messages that are both left over and were meant for each other: one of them has
/// the wrong peer, or their tags differ.
final class UnmatchedMessages {
  /// A rank that an unanswered call of this kind waits for.
  private record Expected(int rank, int communicator, Operation by) {}

  /// The rank that makes `stray` is the one that `other` waits for in vain.
  record Pair(Wait stray, Wait other, boolean proven) {}

  private final Trace trace;
  private final Calls calls;
  private final Matching matching;
  private final CallDescriptions descriptions;

  UnmatchedMessages(Trace trace, Matching matching) {
    this.trace = trace;
    this.calls = trace.calls();
    this.matching = matching;
    this.descriptions = new CallDescriptions(trace, matching);
  }

  /// The pairs among these waits: first those with differing tags, then those with a wrong peer.
  List<List<Pair>> find(List<Wait> open, CallHistories histories, WaitForGraph waits) {
    List<Wait> messages =
        open.stream()
            .filter(wait -> calls.peer(wait.call()) >= 0 && !wait.missing().isEmpty())
            .toList();
    List<Wait> unanswered =
        Stream.concat(messages.stream(), messages.isEmpty() ? Stream.empty() : buffered())
            .filter(
                wait ->
                    trace.communicatorOf(wait.call()).membership() == Communicator.Membership.KNOWN)
            .toList();
    Predicate<Wait> certain = wait -> histories.isKnownToTheEnd(calls.peer(wait.call()));
    // Two ranks that hold each other up, with a message between them that differs only in its tag.
    Predicate<Wait> mutual =
        wait -> waits.knot(wait) >= 0 && !histories.hasPlan(calls.peer(wait.call()));
    Map<Expected, List<Wait>> byPeer =
        unanswered.stream()
            .collect(
                Collectors.groupingBy(
                    wait ->
                        new Expected(
                            calls.peer(wait.call()),
                            calls.communicator(wait.call()),
                            calls.operation(wait.call()))));
    List<Pair> tags = new ArrayList<>();
    List<Pair> peers = new ArrayList<>();
    for (Wait wait : unanswered) {
      int call = wait.call();
      Operation answer = calls.operation(call) == Operation.SEND ? Operation.RECV : Operation.SEND;
      List<Wait> others =
          byPeer.getOrDefault(
              new Expected(calls.rank(call), calls.communicator(call), answer), List.of());
      Optional<Wait> partner =
          others.stream().filter(other -> calls.rank(other.call()) == calls.peer(call)).findFirst();
      if (partner.isEmpty() && certain.test(wait)) {
        others.stream()
            .filter(certain)
            .filter(other -> other.index() >= 0)
            .findFirst()
            .ifPresent(other -> peers.add(new Pair(wait, other, true)));
      } else if (partner.isPresent() && answer == Operation.RECV) {
        Wait receive = partner.get();
        boolean proven = certain.test(receive) && (wait.index() < 0 || certain.test(wait));
        if ((proven || mutual.test(receive))
            && calls.signature(call).tag() != calls.signature(receive.call()).tag()) {
          tags.add(new Pair(wait, receive, proven));
        }
      }
    }
    return Stream.of(tags, peers).filter(pairs -> !pairs.isEmpty()).toList();
  }

  /// The sends that MPI has let return, although nothing has received them.
  private Stream<Wait> buffered() {
    return matching
        .unreceivedSends()
        .filter(call -> trace.communicatorOf(call).kind() == Communicator.Kind.HOST)
        .mapToObj(call -> Wait.past(matching.matchOf(call), call, RankList.of(calls.peer(call))));
  }

  static List<Wait> waits(List<Pair> pairs) {
    return pairs.stream().flatMap(pair -> Stream.of(pair.stray(), pair.other())).toList();
  }

  /// `usage` tells how often anyone made a call with the same arguments.
  Candidate of(List<Pair> pairs, IntToLongFunction usage) {
    int stray = pairs.getFirst().stray().call();
    int other = pairs.getFirst().other().call();
    boolean tags = calls.peer(stray) == calls.rank(other);
    boolean proven = pairs.stream().allMatch(Pair::proven);
    IntArrayList atFault = new IntArrayList();
    Map<Integer, Long> usages = new HashMap<>();
    IntToLongFunction used =
        call -> usages.computeIfAbsent(calls.signatureNumber(call), _ -> usage.applyAsLong(call));
    for (Pair pair : pairs) {
      long lead =
          tags ? used.applyAsLong(pair.other().call()) - used.applyAsLong(pair.stray().call()) : 1;
      if (lead != 0) {
        atFault.add(calls.rank((lead > 0 ? pair.stray() : pair.other()).call()));
      }
    }
    RankList culprits = RankList.sorted(atFault);
    List<Citation> evidence =
        new ArrayList<>(new DivergentBranches(trace).ofMessage(culprits, null).stream().toList());
    for (int call : new int[] {stray, other}) {
      descriptions.cite(
          call,
          "rank "
              + calls.rank(call)
              + (calls.state(call) == CallState.COMPLETED ? " has made this " : " waits in ")
              + descriptions.call(call)
              + (tags ? ", with tag " + calls.signature(call).tag() : ""),
          evidence);
    }
    String summary =
        tags
            ? "rank "
                + calls.rank(stray)
                + " sends to rank "
                + calls.rank(other)
                + " with tag "
                + calls.signature(stray).tag()
                + ", but the receive takes tag "
                + calls.signature(other).tag()
                + "."
            : culprits.does("names", "name")
                + " the wrong peer: nobody answers "
                + (culprits.size() == 1 ? "its " : "rank " + calls.rank(stray) + "'s ")
                + descriptions.call(stray)
                + ", while rank "
                + calls.rank(other)
                + " waits for one.";
    return descriptions.finding(
        tags ? Cause.COLLECTIVE_MISMATCH : Cause.MISSING_PARTICIPANT,
        proven ? Set.of() : Set.of(Doubt.INFERRED_CAUSE),
        summary,
        culprits,
        CallDescriptions.waiting(waits(pairs)),
        evidence,
        pairs.size() == 1
            ? List.of()
            : List.of("The same happens on " + Words.count(pairs.size() - 1, "more message") + "."),
        tags
            ? "Use the same tag on both sides"
                + (proven
                    ? "."
                    : ", and send the messages in the order in which they are received.")
            : "Check how each side works out its peer.");
  }
}
