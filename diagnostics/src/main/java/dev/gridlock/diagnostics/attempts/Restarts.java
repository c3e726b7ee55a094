package dev.gridlock.diagnostics.attempts;

import dev.gridlock.diagnostics.evidence.Emitter;
import dev.gridlock.diagnostics.evidence.Evidence;
import dev.gridlock.diagnostics.evidence.Fact;
import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.diagnostics.evidence.WatchdogReport;
import dev.gridlock.diagnostics.input.RankFolders;
import dev.gridlock.simulator.trace.Location;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/// Tells attempts apart in logs that have no NCCL lines. A new one begins where torchrun says so,
/// or where a rank fails again in the same group: its watchdog fires only once.
final class Restarts {
  private record Seat(int rank, String group) {}

  /// For each channel, the attempt that begins at each line.
  private final Map<String, TreeMap<Integer, Integer>> turns = new HashMap<>();

  private final List<Evidence> attempts = new ArrayList<>(List.of(new Evidence()));

  private Restarts() {}

  static List<Evidence> split(Evidence all) {
    Restarts restarts = new Restarts();
    for (Fact restart : all.facts(FactType.RESTART)) {
      restarts.begin(restart.emitter(), restart.at(), restart.at().line() + 1);
    }
    List<Map<Seat, Integer>> failures = new ArrayList<>();
    for (WatchdogReport report : all.watchdogs()) {
      while (report.failed() >= 0
          && report.emitter().rank() >= 0
          && report.group().matches("\\w+")) {
        int number = restarts.number(report.emitter(), report.at());
        while (failures.size() <= number) {
          failures.add(new HashMap<>());
        }
        if (failures
                .get(number)
                .computeIfAbsent(
                    new Seat(report.emitter().rank(), report.group()), _ -> report.failed())
            == report.failed()) {
          break;
        }
        restarts.begin(report.emitter(), report.at(), report.at().line());
      }
    }
    all.processes()
        .forEach(
            process -> restarts.owner(process.emitter(), process.first()).processes().add(process));
    all.facts().forEach(fact -> restarts.owner(fact.emitter(), fact.at()).facts().add(fact));
    all.watchdogs()
        .forEach(report -> restarts.owner(report.emitter(), report.at()).watchdogs().add(report));
    all.ras().forEach(report -> restarts.owner(Emitter.NOBODY, report.at()).ras().add(report));
    List<Evidence> used = restarts.attempts.stream().filter(attempt -> attempt.size() > 0).toList();
    return used.isEmpty() ? List.of(new Evidence()) : used;
  }

  private static String key(Emitter emitter, Location at) {
    return emitter.channel().startsWith(at.file()) ? emitter.channel() : at.file();
  }

  private void begin(Emitter emitter, Location at, int line) {
    int next = number(emitter, at) + 1;
    turns.computeIfAbsent(key(emitter, at), _ -> new TreeMap<>()).merge(line, next, Math::max);
    turns.computeIfAbsent(at.file(), _ -> new TreeMap<>()).merge(line, next, Math::max);
  }

  private int number(Emitter emitter, Location at) {
    TreeMap<Integer, Integer> lines = turns.getOrDefault(key(emitter, at), turns.get(at.file()));
    Map.Entry<Integer, Integer> turn = lines == null ? null : lines.floorEntry(at.line());
    return turn == null ? Math.max(0, RankFolders.attempt(at.file())) : turn.getValue();
  }

  private Evidence owner(Emitter emitter, Location at) {
    int number = number(emitter, at);
    while (attempts.size() <= number) {
      attempts.add(new Evidence());
    }
    return attempts.get(number);
  }
}
