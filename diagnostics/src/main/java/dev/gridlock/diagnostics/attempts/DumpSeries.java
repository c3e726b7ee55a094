package dev.gridlock.diagnostics.attempts;

import dev.gridlock.diagnostics.evidence.Dump;
import dev.gridlock.diagnostics.input.RankFolders;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.trace.RankList;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;

/// Sorts dumps into the runs that wrote them, by the times of their entries.
final class DumpSeries {
  /// Clocks of different hosts may be this far apart, in nanoseconds.
  private static final long SKEW = 5_000_000_000L;

  private DumpSeries() {}

  /// The oldest run first. A few files that a later run failed to overwrite are no run.
  static List<List<Dump>> split(List<Dump> dumps, Consumer<String> gaps) {
    checkNames(dumps);
    checkFolders(dumps);
    checkNumbering(dumps);
    List<List<Dump>> runs = new ArrayList<>();
    BitSet ranks = new BitSet();
    long last = 0;
    for (Dump dump :
        dumps.stream()
            .filter(dump -> dump.firstCall() > 0)
            .sorted(Comparator.comparingLong(Dump::firstCall))
            .toList()) {
      boolean fresh =
          dump.entries().isWhole()
              && dump.entries().isCompleted(0)
              && dump.firstCall() - SKEW > last;
      if (runs.isEmpty() || fresh || (ranks.get(dump.rank()) && dump.firstCall() > last)) {
        runs.add(new ArrayList<>());
        ranks.clear();
      }
      runs.getLast().add(dump);
      ranks.set(dump.rank());
      last = Math.max(last, dump.lastCall());
    }
    int most = runs.stream().mapToInt(List::size).max().orElse(0);
    for (List<Dump> run : List.copyOf(runs)) {
      if (2 * run.size() < most
          && runs.stream()
              .anyMatch(
                  other ->
                      other.size() == most
                          && folder(other.getFirst()).equals(folder(run.getFirst())))) {
        runs.remove(run);
        gaps.accept(
            "Left out "
                + Words.count(run.size(), "dump")
                + " from another run, such as "
                + run.getFirst().file()
                + ".");
      }
    }
    if (runs.isEmpty() && !dumps.isEmpty()) {
      runs.add(new ArrayList<>());
    }
    for (Dump dump : dumps) {
      if (dump.firstCall() <= 0) {
        Attempts.nearest(runs, run -> run.isEmpty() ? "" : run.getFirst().file(), dump.file())
            .getLast()
            .add(dump);
      }
    }
    return runs;
  }

  /// A dump's rank is only in its name, so a job's number at the end of every name hides it.
  private static void checkNames(List<Dump> dumps) {
    List<String> names =
        dumps.stream()
            .map(dump -> dump.file().substring(folder(dump).length()).replaceFirst("\\D*$", ""))
            .distinct()
            .toList();
    if (names.size() > 1
        && dumps.stream().allMatch(dump -> dump.rank() == dumps.getFirst().rank())
        && names.stream().noneMatch(name -> name.toLowerCase(Locale.ROOT).contains("rank"))) {
      throw new InputException(
          "by their names, all "
              + dumps.size()
              + " dumps are of rank "
              + dumps.getFirst().rank()
              + "; rename them so that each has `rank` and its rank in its name, as in trace_rank_3");
    }
  }

  /// Torchrun numbers its folders anew on each host.
  private static void checkFolders(List<Dump> dumps) {
    long hosts =
        dumps.stream()
            .filter(
                dump ->
                    dump.file()
                        .substring(folder(dump).length())
                        .chars()
                        .noneMatch(Character::isDigit))
            .map(dump -> RankFolders.hostFolder(dump.file()).replaceFirst("attempt_\\d+/$", "/"))
            .filter(folder -> !folder.isEmpty())
            .distinct()
            .count();
    if (hosts > 1) {
      throw new InputException(
          "the dumps' folders give only their rank on each host; rename them so that each has its job-wide rank in its name, as in trace_rank_3");
    }
  }

  private static String folder(Dump dump) {
    return dump.file().substring(0, dump.file().lastIndexOf('/') + 1);
  }

  /// A dump's rank is only in its name, but it lists only the groups that its rank belongs to.
  private static void checkNumbering(List<Dump> dumps) {
    for (Dump dump : dumps.stream().anyMatch(each -> each.rank() == 0) ? List.<Dump>of() : dumps) {
      List<RankList> groups =
          dump.members().entrySet().stream()
              .filter(group -> !group.getKey().isEmpty() && !group.getValue().isEmpty())
              .map(Map.Entry::getValue)
              .toList();
      if (!groups.isEmpty()
          && groups.stream().noneMatch(members -> members.contains(dump.rank()))) {
        throw new InputException(
            dump.file()
                + " is named after rank "
                + dump.rank()
                + ", which is in none of its groups. Name each dump after its job-wide rank, counting from 0.");
      }
    }
  }
}
