package dev.gridlock.diagnostics.attempts;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.gridlock.diagnostics.evidence.Evidence;
import dev.gridlock.diagnostics.evidence.Fact;
import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.diagnostics.evidence.RasReport;
import dev.gridlock.simulator.trace.Location;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/// Drops the files that are copies of others.
///
/// Files of two ranks can be equal byte for byte too, and then their names differ only in numbers.
/// So can two looks at a job that stands still, whatever they are called, so stacks and RAS reports
/// are copies only if their names say so.
public final class Copies {
  private static final Pattern DIGITS = Pattern.compile("\\d+");

  private static final Pattern MARKED =
      Pattern.compile(
          "(?i)(?<![a-z])(?:copy|kopie|copie|bak|backup|old|orig|dup(?:licate)?)(?![a-z])|\\(\\d+\\)|~$|\\.(?:gz|zip|tar|tgz)\\b");

  private Copies() {}

  public static void remove(Evidence evidence) {
    Set<String> copies = new HashSet<>();
    Set<String> looks =
        Stream.concat(
                evidence.facts(FactType.STACK).stream().map(Fact::at),
                evidence.ras().stream().map(RasReport::at))
            .map(Location::file)
            .collect(toSet());
    for (List<Evidence.ReadFile> equal :
        evidence.files().stream().collect(groupingBy(Evidence.ReadFile::checksum)).values()) {
      // By the numbers in a file's own name: the first path with them, without its numbers.
      Map<List<String>, String> originals = new HashMap<>();
      List<String> paths =
          equal.stream()
              .map(Evidence.ReadFile::name)
              .sorted(
                  Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder()))
              .toList();
      for (String path : paths) {
        List<String> numbers =
            DIGITS
                .matcher(path.substring(path.lastIndexOf('/') + 1))
                .results()
                .map(MatchResult::group)
                .toList();
        String shape = DIGITS.matcher(path).replaceAll("");
        String original =
            originals.getOrDefault(
                numbers, originals.get(numbers.subList(0, Math.max(0, numbers.size() - 1))));
        if (original != null
            && !original.equals(shape)
            && (!looks.contains(path) || marks(path) > marks(paths.getFirst()))) {
          copies.add(path);
        } else {
          originals.putIfAbsent(numbers, shape);
        }
      }
    }
    evidence.removeFiles(copies);
  }

  private static long marks(String path) {
    return MARKED.matcher(path).results().count();
  }
}
