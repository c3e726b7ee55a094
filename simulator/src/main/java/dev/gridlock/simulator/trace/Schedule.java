package dev.gridlock.simulator.trace;

import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.Words;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.SortedMap;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/// One order of messages: what each rank's choices come to, in the order in which it makes them. A
/// receive or probe from any source gets a job-wide rank, and a wait for any request a position in
/// its list.
///
/// It is spelled `0:2,1/3:4-7,any`: rank 0 takes from 2 and then 1, and rank 3 from 4 to 7 and then
/// from whoever comes.
public record Schedule(SortedMap<Integer, IntList> choices) {
  public static final Schedule NONE = new Schedule(new TreeMap<>());

  /// In place of a choice that is left open.
  public static final int OPEN = -1;

  private static final Pattern RANK = Pattern.compile("(\\d{1,7}):(.+)");
  private static final Pattern RUN = Pattern.compile("(\\d{1,7})(?:-(\\d{1,7}))?");
  private static final int MAX_CHOICES = 40_000_000;

  public static Schedule parse(String text) {
    SortedMap<Integer, IntList> choices = new TreeMap<>();
    long total = 0;
    String bare = text.replaceAll("\\s", "");
    for (String part : bare.isEmpty() ? new String[0] : bare.split("/", -1)) {
      Matcher rank = read(RANK, part);
      IntList own =
          choices.computeIfAbsent(Integer.parseInt(rank.group(1)), _ -> new IntArrayList());
      for (String item : rank.group(2).split(",", -1)) {
        if (item.equalsIgnoreCase("any")) {
          own.add(OPEN);
          continue;
        }
        Matcher run = read(RUN, item);
        int first = Integer.parseInt(run.group(1));
        int last = run.group(2) == null ? first : Integer.parseInt(run.group(2));
        int length = Math.abs(last - first) + 1;
        total += length;
        if (total > MAX_CHOICES) {
          throw new InputException(
              "a schedule can hold at most " + Words.count(MAX_CHOICES, "choice"));
        }
        IntStream.range(0, length).forEach(i -> own.add(last < first ? first - i : first + i));
      }
    }
    return new Schedule(choices);
  }

  private static Matcher read(Pattern pattern, String text) {
    Matcher matcher = pattern.matcher(text);
    if (!matcher.matches()) {
      throw new InputException(
          "`" + text + "` does not belong in a schedule, which looks like 0:2,1/3:4-7");
    }
    return matcher;
  }

  public boolean isEmpty() {
    return choices.isEmpty();
  }

  /// The rank's choice at this position, or [#OPEN].
  public int choice(int rank, int position) {
    IntList own = choices.get(rank);
    return own == null || position >= own.size() ? OPEN : own.getInt(position);
  }

  @Override
  public String toString() {
    StringJoiner ranks = new StringJoiner("/");
    choices.forEach((rank, own) -> ranks.add(rank + ":" + spell(own)));
    return ranks.toString();
  }

  private static String spell(IntList own) {
    StringJoiner items = new StringJoiner(",");
    int start = 0;
    while (start < own.size()) {
      int first = own.getInt(start);
      int end = start + 1;
      int step = end < own.size() && own.getInt(end) < first ? -1 : 1;
      while (first != OPEN
          && end < own.size()
          && own.getInt(end) != OPEN
          && own.getInt(end) == own.getInt(end - 1) + step) {
        end++;
      }
      end = end - start > 2 ? end : start + 1;
      items.add(first == OPEN ? "any" : first + (end > start + 1 ? "-" + own.getInt(end - 1) : ""));
      start = end;
    }
    return items.toString();
  }
}
