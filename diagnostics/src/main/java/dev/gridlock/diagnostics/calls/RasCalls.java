package dev.gridlock.diagnostics.calls;

import static java.util.stream.Collectors.groupingBy;

import dev.gridlock.diagnostics.evidence.RasCounts;
import dev.gridlock.diagnostics.evidence.RasReport;
import dev.gridlock.diagnostics.identity.Members;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Signature;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/// The calls that a RAS report shows: on each communicator, the first that not everyone has
/// launched.
final class RasCalls {
  private final TraceBuilder builder;

  RasCalls(TraceBuilder builder) {
    this.builder = builder;
  }

  /// Adds, for each uneven communicator, the first launch that not everyone has made.
  void add() {
    RasReport standing = RasCounts.standing(builder.evidence.ras());
    Comparator<RasReport> worth =
        Comparator.comparing(RasReport::json)
            .thenComparingLong(
                report ->
                    report.tallies().values().stream()
                        .flatMap(List::stream)
                        .mapToLong(RasReport.Tally::count)
                        .sum());
    Members models =
        new Members(
            builder.size(),
            builder.communicators.stream().map(Communicator::members).distinct().toList());
    Optional.ofNullable(standing)
        .or(() -> builder.evidence.ras().stream().max(worth))
        .ifPresent(
            report ->
                report.tallies().values().stream()
                    .filter(RasCounts::isUneven)
                    .forEach(tallies -> add(tallies, models)));
  }

  private void add(List<RasReport.Tally> tallies, Members models) {
    int size = RasCounts.members(tallies);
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
        size == builder.size() ? RankList.range(0, size) : models.complete(size, known);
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
