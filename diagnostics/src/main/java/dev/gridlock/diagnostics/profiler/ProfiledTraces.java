package dev.gridlock.diagnostics.profiler;

import dev.gridlock.diagnostics.calls.Meshes;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Decisions;
import dev.gridlock.simulator.trace.Ending;
import dev.gridlock.simulator.trace.InternTable;
import dev.gridlock.simulator.trace.Origin;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.RankState;
import dev.gridlock.simulator.trace.Roster;
import dev.gridlock.simulator.trace.Trace;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/// Completes the trace of a job that was profiled, and so was making progress.
final class ProfiledTraces {
  private ProfiledTraces() {}

  /// `hosts` has the name for each rank, where one is known.
  static Trace of(
      Origin origin,
      int ranks,
      Map<Integer, String> hosts,
      List<Communicator> communicators,
      Calls calls,
      List<String> gaps) {
    InternTable<String> names = new InternTable<>();
    Map<Integer, IntArrayList> ranksOfHost = new TreeMap<>();
    int[] hostOfRank = new int[ranks];
    for (int rank = 0; rank < ranks; rank++) {
      String host = hosts.getOrDefault(rank, "");
      hostOfRank[rank] = host.isEmpty() ? Roster.UNKNOWN_HOST : names.intern(host);
      if (!host.isEmpty()) {
        ranksOfHost.computeIfAbsent(hostOfRank[rank], _ -> new IntArrayList()).add(rank);
      }
    }
    List<RankList> nodes = ranksOfHost.values().stream().map(RankList::sorted).toList();
    Roster roster =
        new Roster(
            hostOfRank,
            names.values(),
            ranks == 0 ? null : Meshes.infer(ranks, communicators, nodes));
    hosts.keySet().forEach(rank -> roster.setState(rank, RankState.RUNNING));
    return new Trace(
        origin,
        Ending.PROGRESSED,
        roster,
        communicators,
        calls,
        new Decisions(List.of()),
        List.of(),
        gaps);
  }
}
