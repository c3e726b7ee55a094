package dev.gridlock.simulator.interpreter;

import dev.gridlock.simulator.trace.Counts;

/// The list that `shares(total, parts)` returns. An all-to-all takes its counts without walking it.
final class SharesList extends ComputedList {
  private final Counts counts;

  SharesList(Counts counts) {
    super(counts.size(), counts::get);
    this.counts = counts;
  }

  Counts counts() {
    return counts;
  }
}
