package dev.gridlock.runtime.data;

import dev.gridlock.simulator.trace.DataType;
import it.unimi.dsi.fastutil.HashCommon;

/// The numbers that a call sends, as a function of where they stand. A receiver can therefore work
/// out what it must get without looking at anybody's memory.
///
/// They are whole and small enough that a reduction in any order, over any number of ranks, is
/// exact even in bfloat16. Results are compared bit for bit.
final class TestPattern {
  /// Numbers repeat after this many elements. It is prime, so data that slipped by a tile or any
  /// other round distance does not match.
  static final int PERIOD = 509;

  /// So many members, in turn, contribute to each element of a reduction: to a sum, at most 4 each.
  /// The others send what changes nothing.
  private static final int CONTRIBUTORS = 32;

  /// How many of them double each element of a product.
  private static final int DOUBLINGS = 6;

  /// How many different numbers there are otherwise.
  private static final int RANGE = 254;

  private final RankCall rankCall;
  private final Reduction reduction;
  private final int lowest;

  TestPattern(RankCall rankCall) {
    this.rankCall = rankCall;
    this.reduction = rankCall.reduction();
    this.lowest = rankCall.type() == DataType.UINT8 ? 0 : -RANGE / 2;
  }

  /// What the member at `position` puts into a segment with this label.
  int sent(int position, Segment.Label label, int index) {
    long place = ((long) rankCall.match() << 32) + ((long) position << 16) + label.to();
    int noise = (int) (HashCommon.murmurHash3(place * PERIOD + index) >>> 40);
    if (label.from() != Segment.ALL) {
      return lowest + noise % RANGE;
    }
    int turn = Math.floorMod(position - firstContributor(index), rankCall.quorum());
    if (turn >= CONTRIBUTORS) {
      return neutral();
    }
    int sign = lowest < 0 && noise % 2 == 0 ? -1 : 1;
    return switch (reduction) {
      case SUM -> sign * (1 + noise / 2 % 4);
      case PROD -> turn < DOUBLINGS ? 2 * sign : sign;
      case MAX, MIN -> lowest + noise % RANGE;
    };
  }

  /// What must arrive in a segment with this label.
  int expected(Segment.Label label, int index) {
    if (label.from() != Segment.ALL) {
      return sent(label.from(), label, index);
    }
    int result = neutral();
    for (int turn = 0; turn < Math.min(CONTRIBUTORS, rankCall.quorum()); turn++) {
      int next = sent((firstContributor(index) + turn) % rankCall.quorum(), label, index);
      // Not Reduction.apply, which is part of what is being checked.
      result =
          switch (reduction) {
            case SUM -> result + next;
            case PROD -> result * next;
            case MAX -> Math.max(result, next);
            case MIN -> Math.min(result, next);
          };
    }
    return result;
  }

  private static int firstContributor(int index) {
    return index * (CONTRIBUTORS - 1);
  }

  private int neutral() {
    return switch (reduction) {
      case SUM -> 0;
      case PROD -> 1;
      case MAX -> lowest;
      case MIN -> lowest + RANGE - 1;
    };
  }
}
