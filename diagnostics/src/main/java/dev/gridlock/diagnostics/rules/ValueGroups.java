package dev.gridlock.diagnostics.rules;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.report.Citation;
import dev.gridlock.simulator.trace.Observation;
import dev.gridlock.simulator.trace.RankList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// Observations sorted by what they say, the side with the fewest ranks first.
public record ValueGroups(List<List<Observation>> sides) {
  public static final String UNSET = "unset";

  private static final int MAX_HOSTS = 4;

  public static ValueGroups of(
      Collection<Observation> observations, Function<Observation, String> stance) {
    return new ValueGroups(
        observations.stream()
            .collect(groupingBy(stance, TreeMap::new, Collectors.toList()))
            .values()
            .stream()
            .sorted(Comparator.comparingInt(List::size))
            .toList());
  }

  /// The last observation of each process.
  static List<Observation> latest(List<Observation> observations) {
    Map<String, Observation> latest = new LinkedHashMap<>();
    for (Observation observation : observations) {
      if (observation.rank() >= 0 || !observation.host().isEmpty()) {
        latest.put(
            observation.rank() >= 0 ? "#" + observation.rank() : observation.host(), observation);
      }
    }
    return List.copyOf(latest.values());
  }

  public int count() {
    return sides.size();
  }

  /// Everyone outside the largest side, or nobody if no side is the largest.
  public List<Observation> minority() {
    boolean decided = count() > 1 && sides.getLast().size() > sides.get(count() - 2).size();
    return decided
        ? sides.subList(0, count() - 1).stream().flatMap(List::stream).toList()
        : List.of();
  }

  /// The minority or, where as many have set a variable as have not, those that have.
  public List<Observation> deviants() {
    List<List<Observation>> set =
        sides.stream().filter(side -> !side.getFirst().value().equals(UNSET)).toList();
    return minority().isEmpty() && count() == 2 && set.size() == 1 ? set.getFirst() : minority();
  }

  /// "Socket for ranks 2 and 3 on n2, but IB for ranks 0 and 1 on n1".
  public String contrast() {
    return shown()
        .map(side -> side.getFirst().value() + forRanks(side) + on(RuleContext.hosts(side)))
        .collect(joining(", but "));
  }

  public List<Citation> cite() {
    return shown()
        .flatMap(
            side ->
                RuleContext.cite(
                    side.subList(0, 1),
                    first ->
                        first.value()
                            + (forRanks(side).isEmpty()
                                ? on(RuleContext.hosts(side))
                                : forRanks(side)))
                    .stream())
        .toList();
  }

  /// Of many sides, the two smallest and the largest.
  private Stream<List<Observation>> shown() {
    return count() <= 3 ? sides.stream() : Stream.of(sides.get(0), sides.get(1), sides.getLast());
  }

  private static String forRanks(List<Observation> side) {
    RankList ranks = RuleContext.ranks(side);
    return ranks.isEmpty() ? "" : " for " + ranks.named();
  }

  /// " on n1 and n2", " on 12 hosts", or nothing.
  public static String on(List<String> hosts) {
    if (hosts.isEmpty()) {
      return "";
    }
    return " on "
        + (hosts.size() > MAX_HOSTS
            ? Words.count(hosts.size(), "host")
            : Words.series(hosts, "and"));
  }
}
