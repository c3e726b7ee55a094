package dev.gridlock.diagnostics.calls;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.diagnostics.evidence.LoggedCalls;
import dev.gridlock.diagnostics.evidence.NcclProcess;
import dev.gridlock.diagnostics.evidence.WatchdogReport;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.RankList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// How far each rank's log can be trusted to reach. A log that is cut off looks just like a rank
/// that stopped making calls, so a rank's silence counts only as far as the rest bears it out.
final class LogEnds {
  /// What launchers say when a job ends.
  private static final List<FactType> CLOSING =
      List.of(FactType.CANCELLED, FactType.EXIT, FactType.STOPPED_BY_LAUNCHER);

  private final TraceBuilder builder;
  private final BitSet timedOut = new BitSet();

  /// The ranks that something shows at the end of the job.
  private final BitSet heard = new BitSet();

  /// The ranks whose log certainly lacks its end, or is missing.
  private final BitSet cut = new BitSet();

  /// The ranks whose last line may stand in the middle of a group of sends and receives.
  private final BitSet inGroup = new BitSet();

  /// Takes one process for each rank, while they still have their calls.
  LogEnds(TraceBuilder builder, List<NcclProcess> processes, LogGroups groups) {
    this.builder = builder;
    for (WatchdogReport report : builder.evidence.watchdogs()) {
      int rank = WatchdogCalls.rank(builder, report);
      if (rank >= 0) {
        heard.set(rank);
        timedOut.set(rank, timedOut.get(rank) || report.failed() >= 0);
      }
    }
    Stream.concat(
            CLOSING.stream(), Stream.of(FactType.TIMEOUT, FactType.EXCEPTION, FactType.PEER_LOST))
        .forEach(type -> heard.or(ranks(type)));
    Set<String> closed =
        CLOSING.stream()
            .flatMap(type -> builder.evidence.facts(type).stream())
            .map(fact -> fact.at().file())
            .collect(toSet());
    Map<String, Integer> lastTorn = new HashMap<>();
    builder
        .evidence
        .facts(FactType.CALLS_LOST)
        .forEach(lost -> lastTorn.merge(lost.at().file(), lost.at().line(), Math::max));
    boolean grouping = processes.stream().anyMatch(LogEnds::makesGroups);
    Map<String, List<NcclProcess>> byFile =
        processes.stream().collect(groupingBy(process -> process.first().file()));
    BitSet absent = groups.unlogged();
    byFile.forEach(
        (file, writers) -> {
          for (NcclProcess process : writers) {
            int rank = builder.identities.rank(process);
            LoggedCalls calls = process.calls();
            int last = calls.size() - 1;
            if (closed.contains(file)
                || process.handles().stream()
                    .anyMatch(
                        handle ->
                            handle.destroyed != null
                                && (last < 0 || handle.destroyed.line() > calls.line(last)))) {
              heard.set(rank);
            }
            if (last >= 0) {
              inGroup.set(rank, grouping && LogCalls.isMessage(calls, last));
              cut.set(
                  rank, writers.size() == 1 && lastTorn.getOrDefault(file, 0) > calls.line(last));
            }
            // A shared file loses single lines too, where they are torn or folded.
            absent.set(rank, absent.get(rank) && writers.size() == 1);
          }
        });
    if (byFile.size() > 1) {
      cut.or(absent);
    }
    inGroup.andNot(heard);
  }

  private static boolean makesGroups(NcclProcess process) {
    return IntStream.range(0, process.calls().size())
        .anyMatch(call -> LogCalls.isGrouped(process.calls(), call));
  }

  private BitSet ranks(FactType type) {
    BitSet ranks = new BitSet();
    builder.evidence.facts(type).stream()
        .mapToInt(builder.identities::rank)
        .filter(rank -> rank >= 0)
        .forEach(ranks::set);
    return ranks;
  }

  /// Completes the logged calls that could finish. A rank whose log merely stops keeps the others
  /// waiting only if their timeouts have no other explanation.
  void drain(boolean stopped) {
    builder.accounted.andNot(cut);
    if (!stopped) {
      builder.accounted.andNot(inGroup);
    }
    QueueReplay.complete(builder.calls, builder.communicators, builder.accounted);
    if (timedOut.isEmpty()) {
      return;
    }
    // A rank that really waited in its last group would have timed out like the others.
    inGroup.and(builder.waiting());
    if (!inGroup.isEmpty()) {
      builder.accounted.andNot(inGroup);
      QueueReplay.complete(builder.calls, builder.communicators, builder.accounted);
    }
    BitSet silent = (BitSet) builder.accounted.clone();
    silent.andNot(builder.waiting());
    silent.andNot(heard);
    if (silent.isEmpty()) {
      return;
    }
    int[] pending = builder.pending().toArray();
    BitSet others = (BitSet) builder.accounted.clone();
    others.andNot(silent);
    boolean disputed = QueueReplay.complete(builder.calls, builder.communicators, others);
    if (disputed || timedOut.stream().allMatch(builder.waiting()::get)) {
      builder.accounted.andNot(silent);
    } else {
      IntStream.of(pending).forEach(call -> builder.calls.setState(call, CallState.PENDING));
    }
  }

  /// Tells the rules whose silence means nothing, and whose means little.
  void describe() {
    BitSet seen = ranks(FactType.STACK);
    seen.or(heard);
    seen.or(ranks(FactType.UNREACHABLE));
    builder.evidence.dumps().forEach(dump -> seen.set(dump.rank()));
    BitSet unseen = new BitSet();
    unseen.set(0, builder.size());
    unseen.andNot(seen);
    if (!timedOut.isEmpty() && builder.evidence.dumps().isEmpty()) {
      unseen.stream().forEach(rank -> builder.observe(FactType.LOG_STOPS, rank, "", null));
    }
    unseen.and(cut);
    unseen.stream().forEach(rank -> builder.observe(FactType.RECORD_CUT, rank, "", null));
    if (!unseen.isEmpty()) {
      builder.gaps.add(
          Words.capitalised(RankList.sorted(unseen).does("has", "have"))
              + " no whole log here: the other ranks' logs show that it is missing or cut off.");
    }
  }
}
