package dev.gridlock.diagnostics.rules;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.report.Note;
import dev.gridlock.simulator.trace.Calls;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/// A rank that is nearly always the last to arrive, by more than clocks usually differ.
final class Straggler implements Rule {
  private static final long MIN_DELAY_NANOS = 20_000_000;
  private static final int MIN_TIMES = 10;
  private static final double MIN_SHARE = 0.8;

  @Override
  public List<Note> notes(RuleContext job) {
    if (!job.progressed() || !job.has(FactType.DUMP)) {
      return List.of();
    }
    Calls calls = job.trace().calls();
    Matching matching = job.analysis().matching();
    int ranks = job.trace().roster().size();
    int[] late = new int[ranks];
    int[] early = new int[ranks];
    long[] delays = new long[ranks];
    for (int match = 0; match < matching.matches(); match++) {
      if (matching.isCollective(match) && matching.size(match) > 1) {
        tally(calls, matching, match, late, early, delays);
      }
    }
    int slowest =
        IntStream.range(0, ranks)
            .boxed()
            .max(Comparator.comparingLong(rank -> delays[rank]))
            .orElse(0);
    if (late[slowest] < MIN_TIMES || late[slowest] < MIN_SHARE * (late[slowest] + early[slowest])) {
      return List.of();
    }
    return List.of(
        Note.of(
            "Rank "
                + slowest
                + " is slow: it came last to "
                + Words.number(late[slowest])
                + " of the "
                + Words.number(late[slowest] + early[slowest])
                + " collectives in which its group had to wait, "
                + Words.number(delays[slowest] / late[slowest] / 1_000_000)
                + " ms late on average. Check its host's clock, then its data loading and its GPU."));
  }

  /// Counts a match in which the last rank came well after the first.
  private static void tally(
      Calls calls, Matching matching, int match, int[] late, int[] early, long[] delays) {
    int last = matching.first(match);
    long first = calls.start(last);
    for (int call = last; call != Calls.NONE; call = matching.next(call)) {
      first = Math.min(first, calls.start(call));
      last = calls.start(call) > calls.start(last) ? call : last;
    }
    if (first > 0 && calls.start(last) - first > MIN_DELAY_NANOS) {
      for (int call = matching.first(match); call != Calls.NONE; call = matching.next(call)) {
        (call == last ? late : early)[calls.rank(call)]++;
      }
      delays[calls.rank(last)] += calls.start(last) - first;
    }
  }
}
