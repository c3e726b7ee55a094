package dev.gridlock.diagnostics.attempts;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.gridlock.diagnostics.evidence.Evidence;
import dev.gridlock.diagnostics.evidence.Fact;
import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.diagnostics.evidence.LoggedCommunicator;
import dev.gridlock.diagnostics.evidence.NcclProcess;
import dev.gridlock.diagnostics.evidence.WatchdogReport;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jgrapht.alg.util.UnionFind;

/// Sorts processes into the launches that started them. Those that share a communicator belong
/// together, and a rank that is claimed again belongs to a later launch.
final class Launches {
  private final UnionFind<NcclProcess> sets;
  private final Map<String, NcclProcess> firstOfKey = new HashMap<>();
  private final Map<String, List<NcclProcess>> claims = new HashMap<>();

  private Launches(List<NcclProcess> processes) {
    sets = new UnionFind<>(new LinkedHashSet<>(processes));
  }

  /// The processes that have a communicator, launch by launch.
  static List<List<NcclProcess>> split(Evidence evidence) {
    List<NcclProcess> processes =
        evidence.processes().stream().filter(process -> process.largest() > 0).toList();
    if (processes.isEmpty()) {
      return List.of();
    }
    // A job may have no communicator over all its ranks. Its groups are then no launches.
    int stated =
        Stream.concat(
                evidence.facts().stream().map(Fact::emitter),
                evidence.watchdogs().stream().map(WatchdogReport::emitter))
            .mapToInt(emitter -> Math.max(emitter.rank(), emitter.task()) + 1)
            .max()
            .orElse(0);
    if (processes.stream().allMatch(process -> process.largest() < stated)) {
      return List.of(processes);
    }
    Launches launches = new Launches(processes);
    processes.forEach(launches::connect);
    launches.joinInterleaved(processes);
    return withFragments(
        evidence,
        processes.stream()
            .collect(groupingBy(launches.sets::find, LinkedHashMap::new, Collectors.toList()))
            .values());
  }

  /// A file that has lost its start is no launch of its own. It belongs where its process is known,
  /// or where there is room for it.
  private static List<List<NcclProcess>> withFragments(
      Evidence evidence, Collection<List<NcclProcess>> found) {
    Set<String> withStart =
        evidence.facts(FactType.INTERFACE).stream().map(boot -> boot.at().file()).collect(toSet());
    Predicate<List<NcclProcess>> hasStart =
        launch -> launch.stream().anyMatch(process -> withStart.contains(process.first().file()));
    List<List<NcclProcess>> launches = new ArrayList<>(found);
    List<List<NcclProcess>> whole = found.stream().filter(hasStart).toList();
    launches.removeIf(
        fragment ->
            !hasStart.test(fragment)
                && whole.stream()
                    .filter(launch -> fits(fragment, launch))
                    .findFirst()
                    .map(launch -> launch.addAll(fragment))
                    .orElse(false));
    return launches;
  }

  private static boolean fits(List<NcclProcess> fragment, List<NcclProcess> launch) {
    return Stream.concat(fragment.stream(), launch.stream())
            .map(process -> process.emitter().host() + ":" + process.emitter().pid())
            .distinct()
            .count()
        <= launch.stream().mapToInt(NcclProcess::largest).max().orElse(0);
  }

  private void connect(NcclProcess process) {
    int largest = process.largest();
    boolean hasIds = process.handles().stream().anyMatch(handle -> !handle.id.isEmpty());
    for (LoggedCommunicator handle : process.handles()) {
      if (largest == 1) {
        join("alone", process);
      } else if (hasIds ? !handle.id.isEmpty() : handle.size == largest) {
        String communicator = handle.id + "/" + handle.size;
        join(
            communicator
                + "#"
                + (handle.rank < 0 ? 0 : generation(communicator + "/" + handle.rank, process)),
            process);
      }
    }
  }

  private void join(String key, NcclProcess process) {
    sets.union(firstOfKey.computeIfAbsent(key, _ -> process), process);
  }

  /// How many other processes had this rank in this communicator before. One process may have
  /// written to several files.
  private int generation(String seat, NcclProcess process) {
    List<NcclProcess> holders = claims.computeIfAbsent(seat, _ -> new ArrayList<>());
    for (int generation = 0; generation < holders.size(); generation++) {
      NcclProcess holder = holders.get(generation);
      boolean copy =
          holder.emitter().pid() == process.emitter().pid()
              && holder.emitter().host().equals(process.emitter().host())
              && !holder.first().file().equals(process.first().file());
      if (holder.equals(process) || copy) {
        return generation;
      }
    }
    holders.add(process);
    return holders.size() - 1;
  }

  /// Processes whose start-up lines are interleaved in one file ran at the same time.
  private void joinInterleaved(List<NcclProcess> processes) {
    Map<String, Map<NcclProcess, Integer>> lastStarts = new HashMap<>();
    for (NcclProcess process : processes) {
      int created =
          Objects.requireNonNullElse(process.handles().getFirst().created(), process.first())
              .line();
      lastStarts
          .computeIfAbsent(process.first().file(), _ -> new HashMap<>())
          .merge(sets.find(process), created, Math::max);
    }
    Map<NcclProcess, NcclProcess> roots = new HashMap<>();
    processes.forEach(process -> roots.put(process, sets.find(process)));
    NcclProcess open = processes.getFirst();
    int until = 0;
    for (NcclProcess process : processes) {
      if (process.first().file().equals(open.first().file()) && process.first().line() < until) {
        sets.union(open, process);
      } else {
        open = process;
        until = 0;
      }
      until =
          Math.max(
              until,
              requireNonNull(lastStarts.get(process.first().file()))
                  .getOrDefault(roots.get(process), 0));
    }
  }
}
