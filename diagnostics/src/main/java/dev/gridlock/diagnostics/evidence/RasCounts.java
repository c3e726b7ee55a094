package dev.gridlock.diagnostics.evidence;

import static java.util.stream.Collectors.groupingBy;

import dev.gridlock.simulator.layout.Grid;
import dev.gridlock.simulator.trace.Operation;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Compares RAS reports. They count launches, and ranks of a running job always differ a little, so
/// only two reports tell a hang from progress.
public final class RasCounts {
  private RasCounts() {}

  /// The size of the communicator that these tallies describe.
  public static int members(List<RasReport.Tally> tallies) {
    Map<Operation, Long> ranks = new HashMap<>();
    tallies.forEach(tally -> ranks.merge(tally.operation(), (long) tally.ranks(), Long::sum));
    return (int) Math.min(Grid.MAX_RANKS, ranks.values().stream().max(Long::compare).orElse(0L));
  }

  private static Map<String, List<Long>> counts(RasReport report) {
    Map<String, List<Long>> counts = new HashMap<>();
    report
        .tallies()
        .forEach(
            (hash, tallies) ->
                counts.put(hash, tallies.stream().map(RasReport.Tally::count).toList()));
    return counts;
  }

  public static boolean isUneven(List<RasReport.Tally> tallies) {
    return tallies.stream().map(tally -> tally.operation() + " " + tally.count()).distinct().count()
        > tallies.stream().map(RasReport.Tally::operation).distinct().count();
  }

  /// A report with uneven counts that another one repeats, or null. A text and a JSON report are
  /// usually taken at the same moment, so they are not compared.
  public static @Nullable RasReport standing(List<RasReport> reports) {
    Set<List<Object>> seen = new HashSet<>();
    for (RasReport report : reports) {
      if (report.tallies().values().stream().anyMatch(RasCounts::isUneven)
          && !seen.add(List.of(report.json(), counts(report)))) {
        return report;
      }
    }
    return null;
  }

  /// Whether every member of some communicator launched more between two reports.
  public static boolean advances(List<RasReport> reports) {
    Map<String, Set<Long>> slowest = new HashMap<>();
    for (RasReport report : reports) {
      report
          .tallies()
          .forEach(
              (hash, tallies) ->
                  tallies.stream()
                      .collect(groupingBy(RasReport.Tally::operation))
                      .forEach(
                          (operation, ofKind) ->
                              slowest
                                  .computeIfAbsent(
                                      // A report that is cut off lacks members, perhaps the
                                      // slowest.
                                      report.json() + hash + operation + members(ofKind),
                                      _ -> new HashSet<>())
                                  .add(
                                      ofKind.stream()
                                          .mapToLong(RasReport.Tally::count)
                                          .min()
                                          .orElseThrow())));
    }
    return slowest.values().stream().anyMatch(counts -> counts.size() > 1);
  }
}
