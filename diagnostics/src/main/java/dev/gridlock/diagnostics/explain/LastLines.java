package dev.gridlock.diagnostics.explain;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.simulator.report.Basis;
import dev.gridlock.simulator.report.Candidate;
import dev.gridlock.simulator.report.Citation;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.simulator.trace.Observation;
import dev.gridlock.simulator.trace.Trace;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/// Quotes what a culprit printed just before the fault.
final class LastLines {
  private static final Pattern SKIP =
      Pattern.compile("(?i)\\bskip|\\bnan\\b|n(?:on-?|ot )finite|overflow");
  private static final int MAX_QUOTED = 2;

  private LastLines() {}

  static boolean speaksOfSkipping(String text) {
    return SKIP.matcher(text).find();
  }

  /// The lines that only the culprit printed just before. Where lines do not say who printed them,
  /// a lone one that speaks of skipping is probably the culprit's.
  static List<Citation> of(Candidate root, Trace trace) {
    if (root.culprits().isEmpty() || root.basis() == Basis.REPORTED_FAULT) {
      return List.of();
    }
    Map<String, List<Observation>> byShape =
        FactType.OUTPUT
            .in(trace)
            .collect(groupingBy(line -> line.value().replaceAll("[\\d.]+", "")));
    List<Observation> own =
        FactType.OUTPUT
            .in(trace)
            .filter(
                line -> {
                  List<Observation> alike =
                      requireNonNull(byShape.get(line.value().replaceAll("[\\d.]+", "")));
                  boolean skips = speaksOfSkipping(line.value());
                  // Rank 0 is the only one to print most things.
                  return line.rank() < 0
                      ? skips && alike.size() == 1
                      : root.culprits().contains(line.rank())
                          && alike.stream()
                              .allMatch(other -> root.culprits().contains(other.rank()))
                          && (skips || alike.size() == 1)
                          && !line.value().matches(".*(?:Traceback|\\.cpp:\\d|Error\\b).*");
                })
            .toList();
    return own.subList(Math.max(0, own.size() - MAX_QUOTED), own.size()).stream()
        .map(
            line ->
                new Citation(
                    Location.of(requireNonNull(line.at()).file(), line.at().line()),
                    (line.rank() < 0 ? "one process" : "only rank " + line.rank())
                        + " printed this just before: `"
                        + line.value()
                        + "`"))
        .toList();
  }
}
