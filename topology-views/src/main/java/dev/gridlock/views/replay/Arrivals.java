package dev.gridlock.views.replay;

import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.RankList;
import java.util.Arrays;

/// Who joins each match, and at which step. A replay asks this of thousands of matches for every
/// frame, so the members of each lie side by side in memory.
final class Arrivals {
  private final int[] matches;
  private final Buckets slots;
  // In the order of `slots`.
  private final int[] ranks;
  private final int[] steps;

  Arrivals(Calls calls, Matching matching, CallSlots lanes, Clock clock) {
    matches = new int[lanes.size()];
    for (int slot = 0; slot < matches.length; slot++) {
      matches[slot] = matching.matchOf(lanes.call(slot));
    }
    slots = new Buckets(matches, matching.matches());
    ranks = new int[slots.first(matching.matches())];
    steps = new int[ranks.length];
    for (int at = 0; at < ranks.length; at++) {
      ranks[at] = calls.rank(lanes.call(slots.item(at)));
      steps[at] = (int) clock.start(slots.item(at));
    }
  }

  /// The match of the call in this slot, or [Matching#NONE].
  int match(int slot) {
    return matches[slot];
  }

  /// The ranks that have made their call by this step.
  RankList joined(int match, int step) {
    return between(match, 0, step);
  }

  /// The ranks that make their call after this step.
  RankList coming(int match, int step) {
    return between(match, step + 1, Integer.MAX_VALUE);
  }

  private RankList between(int match, int firstStep, int lastStep) {
    int[] found = new int[slots.size(match)];
    int count = 0;
    for (int at = slots.first(match); at < slots.first(match + 1); at++) {
      boolean again = count > 0 && found[count - 1] == ranks[at];
      if (steps[at] >= firstStep && steps[at] <= lastStep && !again) {
        found[count++] = ranks[at];
      }
    }
    return count == 0 ? RankList.EMPTY : RankList.of(Arrays.copyOf(found, count));
  }
}
