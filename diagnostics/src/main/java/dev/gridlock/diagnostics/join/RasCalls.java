package dev.gridlock.diagnostics.join;

import static java.util.stream.Collectors.groupingBy;

import dev.gridlock.diagnostics.evidence.RasReport;
import dev.gridlock.simulator.layout.Grid;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Signature;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// What RAS reports show. They count launches, and ranks of a running job always differ a little,
/// so only a comparison of two reports tells a hang from progress.
final class RasCalls {
  private final TraceBuilder builder;

  RasCalls(TraceBuilder builder) {
    this.builder = builder;
  }

  /// The size of the communicator that these tallies describe.
  static int members(List<RasReport.Tally> tallies) {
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

  private static boolean isUneven(List<RasReport.Tally> tallies) {
    return tallies.stream().map(tally -> tally.operation() + " " + tally.count()).distinct().count()
        > tallies.stream().map(RasReport.Tally::operation).distinct().count();
  }

  /// A report with uneven counts that another one repeats, or null. A text and a JSON report are
  /// usually taken at the same moment, so they are not compared.
  @Nullable RasReport standing() {
    Set<List<Object>> seen = new HashSet<>();
    for (RasReport report : builder.evidence.ras()) {
      if (report.tallies().values().stream().anyMatch(RasCalls::isUneven)
          && !seen.add(List.of(report.json(), counts(report)))) {
        return report;
      }
    }
    return null;
  }

  /// Whether every member of some communicator launched more between two reports.
  boolean advances() {
    Map<String, Set<Long>> slowest = new HashMap<>();
    for (RasReport report : builder.evidence.ras()) {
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

  /// Adds, for each uneven communicator, the first launch that not everyone has made.
  void add() {
    RasReport standing = standing();
    Comparator<RasReport> worth =
        Comparator.comparing(RasReport::json)
            .thenComparingLong(
                report ->
                    report.tallies().values().stream()
                        .flatMap(List::stream)
                        .mapToLong(RasReport.Tally::count)
                        .sum());
    Members.Models models =
        Members.Models.of(
            builder.communicators.stream().map(Communicator::members).distinct().toList());
    Optional.ofNullable(standing)
        .or(() -> builder.evidence.ras().stream().max(worth))
        .ifPresent(
            report ->
                report.tallies().values().stream()
                    .filter(RasCalls::isUneven)
                    .forEach(tallies -> add(tallies, models)));
  }

  private void add(List<RasReport.Tally> tallies, Members.Models models) {
    int size = members(tallies);
    TreeMap<Integer, Integer> known = new TreeMap<>();
    for (RasReport.Tally tally : tallies) {
      tally
          .listed()
          .forEach(
              member ->
                  known.put(member.position(), builder.identities.rank(member.process(), "")));
    }
    known.values().removeIf(rank -> rank < 0);

    RankList members =
        size == builder.size()
            ? RankList.range(0, size)
            : Members.infer(size, known, builder.size(), models);
    Map<Integer, RasReport.Tally> ahead = members == null ? Map.of() : ahead(tallies, size);
    if (members == null || ahead.isEmpty()) {
      return;
    }
    int communicator =
        builder.communicator(
            size == builder.size() ? TraceBuilder.WORLD : "group of " + size,
            Communicator.Kind.DEVICE,
            members,
            false);
    members.stream().forEach(builder.accounted::set);
    ahead.forEach(
        (position, tally) ->
            builder.call(
                members.get(position),
                communicator,
                Signature.of(tally.operation()),
                Calls.STREAM + communicator,
                tally.at()));
  }

  /// The members that have launched more of something than the slowest, by their position.
  private static Map<Integer, RasReport.Tally> ahead(List<RasReport.Tally> tallies, int size) {
    Map<Integer, RasReport.Tally> ahead = new TreeMap<>();
    for (List<RasReport.Tally> ofKind :
        tallies.stream()
            .collect(groupingBy(RasReport.Tally::operation, TreeMap::new, Collectors.toList()))
            .values()) {
      long fewest = ofKind.stream().mapToLong(RasReport.Tally::count).min().orElseThrow();
      Map<Integer, RasReport.Tally> listed = new HashMap<>();
      ofKind.forEach(
          tally -> tally.listed().forEach(member -> listed.put(member.position(), tally)));
      List<RasReport.Tally> unlisted =
          ofKind.stream().filter(tally -> tally.listed().isEmpty()).toList();
      if (unlisted.stream().map(tally -> tally.count() > fewest).distinct().count() > 1) {
        return Map.of();
      }
      for (int position = 0; position < size; position++) {
        RasReport.Tally tally =
            listed.containsKey(position) || unlisted.isEmpty()
                ? listed.get(position)
                : unlisted.getFirst();
        if (tally != null && tally.count() > fewest) {
          ahead.putIfAbsent(position, tally);
        }
      }
    }
    return ahead;
  }
}
