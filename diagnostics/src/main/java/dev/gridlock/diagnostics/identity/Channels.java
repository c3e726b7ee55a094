package dev.gridlock.diagnostics.identity;

import dev.gridlock.diagnostics.evidence.Emitter;
import dev.gridlock.diagnostics.evidence.Evidence;
import dev.gridlock.diagnostics.evidence.NcclProcess;
import dev.gridlock.diagnostics.input.RankFolders;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;

/// What the lines of each channel reveal together. A channel is one file, or one launcher label in
/// it.
final class Channels {

  private final Map<String, List<NcclProcess>> processes = new HashMap<>();
  private final Map<String, TreeSet<Integer>> ranks = new HashMap<>();
  private final List<Emitter> emitters = new ArrayList<>();

  /// For each of torchrun's folders, the job-wide rank of its local rank 0.
  private final Map<String, Integer> firstRanks = new HashMap<>();

  Channels(Evidence evidence) {
    for (NcclProcess process : evidence.processes()) {
      processes.computeIfAbsent(process.emitter().channel(), _ -> new ArrayList<>()).add(process);
      emitters.add(process.emitter());
    }
    evidence.facts().forEach(fact -> emitters.add(fact.emitter()));
    evidence.watchdogs().forEach(report -> emitters.add(report.emitter()));
    for (Emitter emitter : emitters) {
      if (emitter.rank() >= 0 && !emitter.channel().isEmpty()) {
        ranks.computeIfAbsent(emitter.channel(), _ -> new TreeSet<>()).add(emitter.rank());
      }
    }
    numberHostFolders();
  }

  List<Emitter> emitters() {
    return emitters;
  }

  List<NcclProcess> processes(String channel) {
    return processes.getOrDefault(channel, List.of());
  }

  /// The ranks that lines on the channel state, in rising order.
  List<Integer> ranks(String channel) {
    return ranks.containsKey(channel) ? List.copyOf(ranks.get(channel)) : List.of();
  }

  /// Whether no more than one process is known to write to the channel.
  boolean isPrivate(String channel) {
    return processes(channel).size() <= 1
        && (!ranks.containsKey(channel) || ranks.get(channel).size() == 1);
  }

  /// The rank in the name of a private channel's file, or of its folder, or -1.
  int rankInName(String channel) {
    if (!isPrivate(channel) || channel.contains("\n")) {
      return Emitter.UNKNOWN;
    }
    int named = RankFolders.inName(channel);
    if (named >= 0) {
      return named;
    }
    int local = RankFolders.localRank(channel);
    Integer first = firstRanks.get(RankFolders.hostFolder(channel));
    return local >= 0 && first != null ? first + local : RankFolders.rank(channel);
  }

  /// One rank that is stated in a host's folder numbers all the others there. A lone folder without
  /// any is taken for the whole job.
  private void numberHostFolders() {
    List<String> folders =
        emitters.stream()
            .map(Emitter::channel)
            .distinct()
            .map(RankFolders::hostFolder)
            .filter(folder -> !folder.isEmpty())
            .distinct()
            .toList();
    for (String channel : ranks.keySet()) {
      int local = RankFolders.localRank(channel);
      if (local >= 0 && statedRank(channel) >= local) {
        firstRanks.put(RankFolders.hostFolder(channel), statedRank(channel) - local);
      }
    }
    boolean larger =
        processes.values().stream()
            .flatMap(List::stream)
            .anyMatch(process -> process.largest() > processes.size());
    if (folders.size() == 1 && !larger) {
      firstRanks.putIfAbsent(folders.getFirst(), 0);
    }
  }

  /// The rank that the lines of a private channel state, or -1.
  int statedRank(String channel) {
    return isPrivate(channel) && ranks.containsKey(channel)
        ? ranks.get(channel).first()
        : Emitter.UNKNOWN;
  }

  /// Whether a launcher's task numbers can be ranks, as opposed to nodes with several ranks each.
  boolean tasksMayBeRanks() {
    return emitters.stream()
        .filter(emitter -> emitter.task() >= 0)
        .allMatch(
            emitter ->
                (emitter.rank() < 0 || emitter.rank() == emitter.task())
                    && isPrivate(emitter.channel()));
  }
}
