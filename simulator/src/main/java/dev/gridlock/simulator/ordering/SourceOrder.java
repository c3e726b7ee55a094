package dev.gridlock.simulator.ordering;

import dev.gridlock.simulator.trace.CallSite;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;

/// Places in a scenario, as the findings on signals sort and name them.
final class SourceOrder {
  /// As they stand in the text, the outermost call first. Sites are numbered as they are reached.
  static final Comparator<CallSite> ORDER =
      Comparator.comparing(SourceOrder::path, Arrays::compare);

  private SourceOrder() {}

  private static int[] path(CallSite site) {
    return site.frames().reversed().stream()
        .map(CallSite::location)
        .flatMapToInt(at -> IntStream.of(at.line(), at.column()))
        .toArray();
  }

  /// "line 12", or "line 4 (called from line 12)".
  static String line(CallSite site) {
    CallSite caller = site.caller();
    return "line "
        + site.location().line()
        + (caller == null ? "" : " (called from line " + caller.location().line() + ")");
  }
}
