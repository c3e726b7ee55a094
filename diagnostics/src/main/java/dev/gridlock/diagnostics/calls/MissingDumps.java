package dev.gridlock.diagnostics.calls;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import dev.gridlock.diagnostics.evidence.WatchdogReport;
import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Signature;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.IntFunction;

/// Takes the last calls of a rank without a dump from its NCCL log or its watchdog.
///
/// Those describe a call differently: a barrier is an all-reduce there. So a call that they show to
/// be the same as a dumped rank's is entered as that rank's dump has it.
final class MissingDumps {
  /// How many of each rank's last calls are looked at.
  private static final int TAIL = 64;

  private record Match(int communicator, int sequence) {}

  /// A call as a log or a watchdog has it.
  private record Reported(Match match, Signature signature, Location at) {}

  private final TraceBuilder builder;
  private final Calls calls;
  private final Map<Match, List<Integer>> dumped = new HashMap<>();

  MissingDumps(TraceBuilder builder) {
    this.builder = builder;
    this.calls = builder.calls;
    int[] taken = new int[builder.size()];
    for (int call = calls.size() - 1; call >= 0; call--) {
      if (calls.peer(call) == Calls.NONE
          && (taken[calls.rank(call)]++ < TAIL || calls.state(call) == CallState.PENDING)) {
        dumped
            .computeIfAbsent(
                new Match(calls.communicator(call), calls.sequence(call)), _ -> new ArrayList<>())
            .add(call);
      }
    }
  }

  void fillIn(BitSet missing, DumpGroups groups, LogCalls logs) {
    Map<RankList, List<Integer>> byMembers =
        dumped.keySet().stream()
            .map(Match::communicator)
            .distinct()
            .collect(groupingBy(number -> builder.communicators.get(number).members()));
    Map<Integer, List<Reported>> logged = new HashMap<>();
    IntFunction<List<Reported>> ofLog =
        rank ->
            logged.computeIfAbsent(
                rank,
                _ ->
                    logs.lastCollectives(rank, TAIL).stream()
                        .filter(
                            call -> byMembers.getOrDefault(call.members(), List.of()).size() == 1)
                        .map(
                            call ->
                                new Reported(
                                    new Match(
                                        requireNonNull(byMembers.get(call.members())).getFirst(),
                                        call.position()),
                                    call.signature(),
                                    call.at()))
                        .toList());
    Map<Integer, List<Reported>> watched = ofWatchdogs(groups);
    boolean alike = countsAlike(ofLog);
    for (int rank : missing.stream().toArray()) {
      boolean fromLog = alike && !ofLog.apply(rank).isEmpty();
      add(rank, fromLog ? ofLog : each -> watched.getOrDefault(each, List.of()));
    }
  }

  private Map<Integer, List<Reported>> ofWatchdogs(DumpGroups groups) {
    Map<Integer, List<Reported>> byRank = new HashMap<>();
    for (WatchdogReport report : builder.evidence.watchdogs()) {
      int rank = WatchdogCalls.rank(builder, report);
      int communicator = groups.number(report.group(), rank);
      Signature signature = report.signature();
      if (communicator != Communicator.NONE
          && report.failed() > 0
          && signature != null
          && signature.operation().role() == Operation.Role.COLLECTIVE
          && signature.operation() != Operation.COLLECTIVE) {
        byRank.putIfAbsent(
            rank,
            List.of(
                new Reported(new Match(communicator, report.failed()), signature, report.at())));
      }
    }
    return byRank;
  }

  /// One call of PyTorch's can be several of NCCL's. A rank that has both a dump and a log shows
  /// whether the two count alike.
  private boolean countsAlike(IntFunction<List<Reported>> ofLog) {
    Map<Integer, Match> last = new TreeMap<>();
    builder
        .pending()
        .forEach(
            call ->
                last.put(
                    calls.rank(call), new Match(calls.communicator(call), calls.sequence(call))));
    return last.entrySet().stream()
        .filter(each -> !ofLog.apply(each.getKey()).isEmpty())
        .findFirst()
        .filter(each -> ofLog.apply(each.getKey()).getLast().match().equals(each.getValue()))
        .isPresent();
  }

  private void add(int rank, IntFunction<List<Reported>> source) {
    List<Reported> own = source.apply(rank);
    List<Optional<Integer>> twins = own.stream().map(call -> twin(call, source)).toList();
    // A rank that reports nothing and made only the calls that the others made may have frozen in
    // one.
    if (own.isEmpty()
        || (builder.lives.of(rank).symptom() == null
            && twins.stream().allMatch(Optional::isPresent))) {
      return;
    }
    for (int at = 0; at < own.size(); at++) {
      Match match = own.get(at).match();
      List<Integer> peers = dumped.getOrDefault(match, List.of());
      int call =
          builder.call(
              rank,
              match.communicator(),
              twins.get(at).map(calls::signature).orElse(own.get(at).signature()),
              Calls.STREAM,
              own.get(at).at());
      calls.setSequence(call, match.sequence());
      builder.setStack(
          call,
          twins
              .get(at)
              .map(calls::stack)
              .orElse(own.size() == 1 ? builder.lives.of(rank).failedCall() : null));
      boolean past =
          peers.isEmpty()
              ? dumped.keySet().stream()
                  .anyMatch(
                      later ->
                          later.communicator() == match.communicator()
                              && later.sequence() > match.sequence())
              : peers.stream().allMatch(peer -> calls.state(peer) == CallState.COMPLETED);
      if (past) {
        calls.complete(call, 0);
      }
    }
    builder.accounted.set(rank);
  }

  private Optional<Integer> twin(Reported call, IntFunction<List<Reported>> source) {
    return dumped.getOrDefault(call.match(), List.of()).stream()
        .filter(
            peer ->
                source.apply(calls.rank(peer)).stream()
                    .anyMatch(
                        other ->
                            other.match().equals(call.match())
                                && other.signature().equals(call.signature())))
        .findFirst();
  }
}
