package dev.gridlock.simulator.trace;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/// One element count for each member of an uneven all-to-all, run-length encoded.
public record Counts(List<Run> runs) {
  /// `members` neighbours in communicator order that get `count` elements each.
  public record Run(int members, long count) {}

  public Counts {
    runs = List.copyOf(runs);
  }

  public static Counts of(long... counts) {
    List<Run> runs = new ArrayList<>();
    for (int start = 0, end = 0; start < counts.length; start = end) {
      while (end < counts.length && counts[end] == counts[start]) {
        end++;
      }
      runs.add(new Run(end - start, counts[start]));
    }
    return new Counts(runs);
  }

  /// Shares `total` out as evenly as possible; the first parts take the remainder.
  public static Counts shares(long total, int parts) {
    int larger = (int) (total % parts);
    Run rest = new Run(parts - larger, total / parts);
    return new Counts(
        larger == 0 ? List.of(rest) : List.of(new Run(larger, total / parts + 1), rest));
  }

  /// `count` for one member, and nothing for the others.
  public static Counts only(int members, int member, long count) {
    return new Counts(
        Stream.of(new Run(member, 0), new Run(1, count), new Run(members - member - 1, 0))
            .filter(run -> run.members() > 0)
            .toList());
  }

  public Counts times(long factor) {
    List<Run> scaled = new ArrayList<>(runs.size());
    for (Run run : runs) {
      scaled.add(new Run(run.members(), Math.multiplyExact(run.count(), factor)));
    }
    return new Counts(scaled);
  }

  public int size() {
    int size = 0;
    for (Run run : runs) {
      size += run.members();
    }
    return size;
  }

  public long get(int member) {
    int remaining = member;
    for (Run run : runs) {
      remaining -= run.members();
      if (remaining < 0) {
        return run.count();
      }
    }
    throw new IndexOutOfBoundsException(member);
  }

  public long[] toArray() {
    long[] counts = new long[size()];
    int start = 0;
    for (Run run : runs) {
      Arrays.fill(counts, start, start + run.members(), run.count());
      start += run.members();
    }
    return counts;
  }
}
