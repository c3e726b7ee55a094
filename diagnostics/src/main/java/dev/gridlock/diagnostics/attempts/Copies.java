package dev.gridlock.diagnostics.attempts;

import static java.util.stream.Collectors.groupingBy;

import dev.gridlock.diagnostics.evidence.Evidence;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/// Drops the files that are copies of others.
///
/// The stacks of two ranks, or two looks at a job that stands still, can be equal byte for byte
/// too. Their names differ only in numbers, where a copy's name has gained a word or another
/// folder.
public final class Copies {
  private static final Pattern DIGITS = Pattern.compile("\\d+");

  private Copies() {}

  public static void remove(Evidence evidence) {
    Set<String> copies = new HashSet<>();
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
        if (original != null && !original.equals(shape)) {
          copies.add(path);
        } else {
          originals.putIfAbsent(numbers, shape);
        }
      }
    }
    evidence.removeFiles(copies);
  }
}
