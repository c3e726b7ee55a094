package dev.gridlock.simulator.timeline;

import java.util.Arrays;

/// Medians that a few slow samples cannot raise.
public final class Medians {
  private Medians() {}

  /// Of an even number of values the lower middle one, and 0 of none. It sorts its argument.
  public static long lower(long[] values) {
    Arrays.sort(values);
    return values.length == 0 ? 0 : values[(values.length - 1) / 2];
  }
}
