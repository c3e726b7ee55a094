package dev.gridlock.app.cli;

import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Signature;
import dev.gridlock.simulator.trace.Trace;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// What a trace says was asked of NCCL, in a form in which a run and its log can be compared.
///
/// @param communicators the members of each
/// @param calls for each rank in order, with an all-to-all as the sends and receives that it
///   becomes
record NcclCalls(List<String> communicators, List<List<String>> calls) {
  static NcclCalls of(Trace trace) {
    Matching matching = Matching.of(trace);
    return new NcclCalls(
        trace.communicators().stream()
            .filter(communicator -> communicator.kind() == Communicator.Kind.DEVICE)
            .map(communicator -> communicator.members().toString())
            .sorted()
            .toList(),
        IntStream.range(0, trace.roster().size())
            .mapToObj(
                rank ->
                    IntStream.range(0, trace.callCount(rank))
                        .mapToObj(position -> trace.call(rank, position))
                        .filter(call -> reachesNccl(trace, call))
                        .flatMap(call -> describe(trace, matching, call))
                        .toList())
            .toList());
  }

  private static boolean reachesNccl(Trace trace, int call) {
    Operation operation = trace.calls().operation(call);
    return trace.calls().state(call) != CallState.PLANNED
        && operation.role() != Operation.Role.LOCAL
        && !operation.createsCommunicator()
        && trace.communicatorOf(call).kind() != Communicator.Kind.HOST;
  }

  private static Stream<String> describe(Trace trace, Matching matching, int call) {
    Calls calls = trace.calls();
    Signature signature = calls.signature(call);
    Communicator used = trace.communicatorOf(call);
    Communicator carrier =
        used.kind() == Communicator.Kind.SUBSET ? trace.communicators().get(used.parent()) : used;
    if (signature.operation() != Operation.ALL_TO_ALL) {
      return Stream.of(line(signature, calls.peer(call), carrier));
    }
    RankList members = used.members();
    int seat = members.indexOf(calls.rank(call));
    Map<Integer, Signature> senders = new HashMap<>();
    IntStream.of(matching.calls(matching.matchOf(call)))
        .forEach(other -> senders.put(calls.rank(other), calls.signature(other)));
    return Stream.concat(
        members.stream()
            .mapToObj(
                peer ->
                    line(share(Operation.SEND, signature, members.indexOf(peer)), peer, carrier)),
        members.stream()
            .mapToObj(
                peer ->
                    line(
                        share(Operation.RECV, senders.getOrDefault(peer, signature), seat),
                        peer,
                        carrier)));
  }

  private static Signature share(Operation operation, Signature sender, int to) {
    return Signature.of(
        operation,
        sender.sends() == null ? sender.count() : sender.sends().get(to),
        sender.dtype());
  }

  private static String line(Signature signature, int peer, Communicator communicator) {
    return "%s %s root %d peer %d on %s"
        .formatted(
            signature, signature.reduction(), signature.root(), peer, communicator.members());
  }
}
