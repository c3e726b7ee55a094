package dev.gridlock.diagnostics.identity;

import static java.util.stream.Collectors.groupingBy;

import dev.gridlock.diagnostics.evidence.Dump;
import dev.gridlock.diagnostics.evidence.Emitter;
import dev.gridlock.diagnostics.evidence.Evidence;
import dev.gridlock.diagnostics.evidence.Fact;
import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.diagnostics.evidence.LoggedCommunicator;
import dev.gridlock.diagnostics.evidence.NcclProcess;
import dev.gridlock.diagnostics.evidence.RasCounts;
import dev.gridlock.diagnostics.evidence.RasReport;
import dev.gridlock.diagnostics.evidence.WatchdogReport;
import dev.gridlock.diagnostics.input.NaturalOrder;
import dev.gridlock.simulator.layout.Grid;
import dev.gridlock.simulator.layout.Mesh;
import dev.gridlock.simulator.trace.InternTable;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Roster;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// One identity for each rank: its job-wide number, its host, its process and its GPU.
public final class Identities {
  private static final int UNKNOWN = Emitter.UNKNOWN;

  private final Hosts hosts;
  private final Channels channels;
  private final Map<NcclProcess, Integer> rankOfProcess = new HashMap<>();

  /// For the processes that drive several GPUs, the rank on each.
  private final Map<NcclProcess, Map<Integer, Integer>> rankOfDevice = new HashMap<>();

  /// For each process id, the first rank that has it on each host. An unknown host is empty.
  private final Map<Integer, Map<String, Integer>> byPid = new HashMap<>();

  private final Map<Integer, String> hostOfRank = new HashMap<>();
  private final BitSet taken = new BitSet();
  private final List<NcclProcess> guessed = new ArrayList<>();

  /// The ids of the processes whose log has its start.
  private final Set<Integer> started = new HashSet<>();

  private boolean tasksAreRanks;
  private int size;

  public Identities(Evidence evidence) {
    hosts = new Hosts(evidence);
    channels = new Channels(evidence);
    evidence.facts(FactType.INTERFACE).forEach(boot -> started.add(boot.emitter().pid()));
    tasksAreRanks = channels.tasksMayBeRanks();
    evidence
        .captureFiles()
        .forEach(captureFile -> size = Math.max(size, CapturedRanks.size(captureFile)));
    for (Dump dump : evidence.dumps()) {
      size = Math.max(size, dump.rank() + 1);
    }
    evidence.dumps().stream()
        .flatMap(dump -> dump.members().values().stream())
        .distinct()
        .forEach(members -> size = Math.max(size, members.stream().max().orElse(-1) + 1));
    // Processes that never met each call themselves rank 0.
    boolean allFirst =
        evidence.facts(FactType.PID).size() > 1
            && evidence.facts(FactType.PID).stream().allMatch(claim -> claim.emitter().rank() == 0)
            && evidence.processes().stream().allMatch(process -> process.largest() <= 1);
    for (Emitter emitter : channels.emitters()) {
      size = Math.max(size, Math.max(emitter.rank(), tasksAreRanks ? emitter.task() : UNKNOWN) + 1);
      if (emitter.rank() >= 0 && !allFirst) {
        link(emitter.host(), emitter.pid(), emitter.rank());
      }
    }
    for (Fact stated : evidence.facts(FactType.JOB_SIZE)) {
      size = Math.max(size, Math.min(Grid.MAX_RANKS, Integer.parseInt(stated.value())));
    }
    for (Fact absent : evidence.facts(FactType.ABSENT)) {
      size =
          Math.max(
              size,
              Arrays.stream(absent.value().split("\\D+"))
                      .filter(word -> word.matches("\\d{1,6}"))
                      .mapToInt(Integer::parseInt)
                      .max()
                      .orElse(0)
                  + 1);
    }
    numberByWorld(evidence.processes());
    tasksAreRanks &= channels.emitters().stream().noneMatch(this::contradictsTask);
    if (tasksAreRanks) {
      channels.emitters().stream()
          .filter(emitter -> emitter.task() >= 0)
          .forEach(emitter -> link(emitter.host(), UNKNOWN, emitter.task()));
    }
    evidence.processes().forEach(this::numberByClues);
    numberTheRest(evidence.processes());
    for (Emitter emitter : channels.emitters()) {
      size = Math.max(size, rank(emitter, "") + 1);
    }
    if (evidence.processes().isEmpty()) {
      numberWithoutLogs(evidence);
    }
    size = Math.max(1, size);
  }

  /// The largest communicator gives the job-wide numbers, if it is large enough to hold the job.
  private void numberByWorld(List<NcclProcess> processes) {
    int world = processes.stream().mapToInt(NcclProcess::largest).max().orElse(0);
    long members =
        processes.stream()
            .filter(process -> process.largest() > 0)
            .map(process -> process.emitter().host() + ":" + process.emitter().pid())
            .distinct()
            .count();
    boolean spansJob = world >= Math.max(size, members);
    size = Math.max(size, (int) Math.max(world, members));
    for (NcclProcess process : spansJob ? processes : List.<NcclProcess>of()) {
      Map<Integer, Integer> ranks = new TreeMap<>();
      for (LoggedCommunicator handle : process.handles()) {
        if (handle.size == world && handle.rank >= 0 && (handle.device >= 0 || ranks.isEmpty())) {
          ranks.putIfAbsent(handle.device, handle.rank);
        }
      }
      ranks.values().forEach(rank -> assign(process, rank));
      if (ranks.size() > 1) {
        rankOfDevice.put(process, ranks);
      }
    }
  }

  private boolean contradictsTask(Emitter emitter) {
    String host = hosts.name(emitter.host());
    return emitter.task() >= 0
        && !host.isEmpty()
        && !hostOfRank.getOrDefault(emitter.task(), host).equals(host);
  }

  private void numberByClues(NcclProcess process) {
    if (!rankOfProcess.containsKey(process)) {
      Emitter emitter = process.emitter();
      IntStream.of(
              emitter.rank(),
              byPid(emitter, ""),
              channels.statedRank(emitter.channel()),
              tasksAreRanks ? emitter.task() : UNKNOWN,
              channels.rankInName(emitter.channel()),
              process.treeRank() >= 0
                      && process.treeRank() < Grid.MAX_RANKS
                      && process.largest() <= 0
                      && !taken.get(process.treeRank())
                  ? process.treeRank()
                  : UNKNOWN)
          .filter(rank -> rank >= 0)
          .findFirst()
          .ifPresent(rank -> assign(process, rank));
    }
  }

  /// Launchers hand out ranks host by host and GPU by GPU. On one host that leaves no doubt.
  private void numberTheRest(List<NcclProcess> processes) {
    Comparator<NcclProcess> order =
        Comparator.comparing(
                (NcclProcess process) -> process.emitter().host(), NaturalOrder::compare)
            .thenComparingInt(NcclProcess::device)
            .thenComparingInt(process -> process.emitter().pid());
    List<NcclProcess> rest =
        processes.stream().filter(process -> rank(process) < 0).sorted(order).toList();
    rest.stream()
        .collect(groupingBy(process -> process.emitter().channel()))
        .forEach(
            (channel, mates) -> {
              List<Integer> stated =
                  channels.ranks(channel).stream().filter(rank -> !taken.get(rank)).toList();
              if (stated.size() == mates.size() && isOneHost(mates)) {
                IntStream.range(0, mates.size())
                    .forEach(at -> assign(mates.get(at), stated.get(at)));
              }
            });
    List<NcclProcess> left = rest.stream().filter(process -> rank(process) < 0).toList();
    if (processes.stream().allMatch(process -> process.largest() <= 0) && fillsItsHosts(left)) {
      size = Math.max(size, taken.cardinality() + left.size());
    }
    if (size > 1 && left.size() == size - taken.cardinality()) {
      left.forEach(process -> assign(process, taken.nextClearBit(0)));
      guessed.addAll(isOneHost(left) ? List.of() : left);
    }
  }

  /// Whether these can be all processes of a job, and not just those that an excerpt shows: each
  /// has its first lines, and on each host they use the GPUs from 0 on.
  private boolean fillsItsHosts(List<NcclProcess> processes) {
    return processes.stream().allMatch(process -> started.contains(process.emitter().pid()))
        && processes.stream()
            .collect(groupingBy(process -> process.emitter().host()))
            .values()
            .stream()
            .allMatch(mates -> mates.stream().allMatch(mate -> mate.device() < mates.size()));
  }

  private static boolean isOneHost(List<NcclProcess> processes) {
    return processes.stream().map(process -> process.emitter().host()).distinct().count() <= 1;
  }

  /// With no NCCL log, the largest communicator of a RAS report is the world, and a watchdog's own
  /// numbers are job-wide if nothing says otherwise.
  private void numberWithoutLogs(Evidence evidence) {
    ToIntFunction<List<RasReport.Tally>> members = RasCounts::members;
    evidence.ras().stream()
        .flatMap(report -> report.tallies().values().stream())
        .max(Comparator.comparingInt(members))
        .filter(tallies -> members.applyAsInt(tallies) >= size)
        .ifPresent(
            tallies -> {
              size = members.applyAsInt(tallies);
              tallies.stream()
                  .flatMap(tally -> tally.listed().stream())
                  .filter(member -> member.position() < size)
                  .forEach(
                      member ->
                          link(member.process().host(), member.process().pid(), member.position()));
            });
    for (WatchdogReport report : evidence.watchdogs()) {
      size = Math.max(size, Math.min(Grid.MAX_RANKS, report.member() + 1));
    }
  }

  private void assign(NcclProcess process, int rank) {
    rankOfProcess.putIfAbsent(process, rank);
    taken.set(rank);
    size = Math.max(size, rank + 1);
    hostOfRank.put(rank, process.emitter().host());
    link(process.emitter().host(), process.emitter().pid(), rank);
  }

  private void link(String hostOrAddress, int pid, int rank) {
    String host = hosts.name(hostOrAddress);
    if (!host.isEmpty()) {
      hostOfRank.putIfAbsent(rank, host);
    }
    if (pid >= 0) {
      byPid.computeIfAbsent(pid, _ -> new LinkedHashMap<>(2)).putIfAbsent(host, rank);
    }
  }

  /// Containers reuse process ids, so the host has to settle it, be it only in the file's name.
  private int byPid(Emitter emitter, String file) {
    Map<String, Integer> ranks = byPid.getOrDefault(emitter.pid(), Map.of());
    String stated = hosts.name(emitter.host());
    String host = stated.isEmpty() && ranks.size() > 1 ? hosts.inPath(file) : stated;
    if (!host.isEmpty()) {
      return ranks.getOrDefault(host, ranks.getOrDefault("", UNKNOWN));
    }
    return Set.copyOf(ranks.values()).size() == 1 ? ranks.values().iterator().next() : UNKNOWN;
  }

  /// The number of ranks in the job.
  public int size() {
    return size;
  }

  /// The processes whose numbers are only a guess.
  public List<NcclProcess> guessed() {
    return guessed;
  }

  public int rank(NcclProcess process) {
    return rankOfProcess.getOrDefault(process, UNKNOWN);
  }

  public int rank(NcclProcess process, LoggedCommunicator handle) {
    return rankOfDevice.getOrDefault(process, Map.of()).getOrDefault(handle.device, rank(process));
  }

  /// The rank behind a line of this file, or -1.
  public int rank(Emitter emitter, String file) {
    int rank = emitter.rank() >= 0 ? emitter.rank() : byPid(emitter, file);
    List<NcclProcess> writers = channels.processes(emitter.channel());
    if (rank < 0
        && emitter.pid() < 0
        && writers.size() == 1
        && channels.isPrivate(emitter.channel())) {
      rank = rank(writers.getFirst());
    }
    if (rank < 0 && tasksAreRanks) {
      rank = emitter.task();
    }
    if (rank < 0 && emitter.channel().contains("\n")) {
      rank = channels.statedRank(emitter.channel());
    }
    return rank < 0 ? channels.rankInName(emitter.channel()) : rank;
  }

  public int rank(Fact fact) {
    return rank(fact.emitter(), fact.at().file());
  }

  public String host(int rank) {
    return hostOfRank.getOrDefault(rank, "");
  }

  /// The host that a fact is from or about, or empty.
  public String host(Fact fact, int rank) {
    String host =
        rank >= 0 && !host(rank).isEmpty() ? host(rank) : hosts.name(fact.emitter().host());
    if (host.isEmpty()) {
      List<NcclProcess> writers = channels.processes(fact.emitter().channel());
      host =
          !writers.isEmpty() && isOneHost(writers)
              ? writers.getFirst().emitter().host()
              : hosts.inPath(fact.at().file());
    }
    return host;
  }

  /// The ranks of each host.
  public Map<String, RankList> nodes() {
    Map<String, IntArrayList> ranks = new LinkedHashMap<>();
    for (int rank = 0; rank < size; rank++) {
      ranks.computeIfAbsent(host(rank), _ -> new IntArrayList()).add(rank);
    }
    ranks.remove("");
    Map<String, RankList> nodes = new LinkedHashMap<>();
    ranks.forEach((host, list) -> nodes.put(host, RankList.sorted(list)));
    return nodes;
  }

  public Roster roster(@Nullable Mesh mesh) {
    InternTable<String> names = new InternTable<>();
    int[] numbers = new int[size];
    Arrays.setAll(
        numbers, rank -> host(rank).isEmpty() ? Roster.UNKNOWN_HOST : names.intern(host(rank)));
    return new Roster(numbers, names.values(), mesh);
  }
}
