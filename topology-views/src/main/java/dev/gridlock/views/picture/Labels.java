package dev.gridlock.views.picture;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.trace.Access;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Signature;
import dev.gridlock.views.replay.Playback;
import java.math.BigDecimal;
import java.math.RoundingMode;

/// Short forms for places with little room.
public final class Labels {
  private static final String[] UNITS = {"ns", "µs", "ms", "s"};

  private Labels() {}

  /// "0-2,9-11" if that takes at most `length` characters, or else "4,096 ranks".
  public static String ranks(RankList ranks, int length) {
    String runs = ranks.brief();
    return runs.length() <= length || ranks.size() == 1 ? runs : Words.count(ranks.size(), "rank");
  }

  /// "rank 3", "ranks 0-2,9-11" or "4,096 ranks".
  public static String named(RankList ranks, int length) {
    return ranks.brief().length() <= length ? ranks.named() : Words.count(ranks.size(), "rank");
  }

  /// What follows a verdict: ", ranks 3 and 8 at fault", or nothing.
  public static String blame(RankList culprits) {
    return culprits.isEmpty() ? "" : ", " + named(culprits, 12) + " at fault";
  }

  public static String function(CallSite frame) {
    return frame.function().isEmpty() ? "top level" : frame.function();
  }

  /// "model.py:12", without the folders, or the function where there is no file.
  public static String where(CallSite site) {
    return site.location().file().isEmpty() ? site.function() : where(site.location());
  }

  public static String where(Location location) {
    String whole = location.toString();
    return whole.substring(whole.lastIndexOf('/') + 1);
  }

  /// "all_reduce on world, 1,024 float32".
  public static String call(Playback playback, int call) {
    Signature signature = playback.trace().calls().signature(call);
    String size = ", " + Words.number(signature.count()) + " " + signature.dtype();
    return playback.describe(call)
        + (signature.count() == Signature.UNKNOWN ? "" : size.stripTrailing());
  }

  /// "block 0, thread 3", or empty for a call outside any kernel.
  public static String thread(Calls calls, int call) {
    Access access = calls.signature(call).access();
    return access == null
            || calls.lane(call) == Calls.HOST
            || calls.operation(call) == Operation.KERNEL
        ? ""
        : "block " + access.block() + ", thread " + access.thread();
  }

  /// "1.25 ms", with enough digits to tell apart times that differ by `resolution`.
  public static String duration(long nanos, long resolution) {
    int unit = 0;
    while (unit < UNITS.length - 1 && nanos >= Math.pow(1000, unit + 1)) {
      unit++;
    }
    int decimals = Math.max(0, 3 * unit - (int) Math.log10((double) Math.max(1, resolution)));
    return BigDecimal.valueOf(nanos, 3 * unit)
            .setScale(decimals, RoundingMode.HALF_UP)
            .stripTrailingZeros()
            .toPlainString()
        + " "
        + UNITS[unit];
  }

  /// The smallest of 1, 2, 5, 10, 20 and so on that is at least `least`.
  public static long roundInterval(double least) {
    long power = (long) Math.pow(10, Math.floor(Math.log10(Math.max(1, least))));
    return power * (least <= power ? 1 : least <= 2.0 * power ? 2 : least <= 5.0 * power ? 5 : 10);
  }
}
