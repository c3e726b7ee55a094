package dev.gridlock.simulator.timeline;

import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Roster;
import dev.gridlock.simulator.trace.Trace;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/// A trace with its ranks' timelines, all on one clock.
///
/// @param windows the timelines that were recorded together, by rising rank
/// @param skew the most by which two clocks of a window were moved apart, in nanoseconds
public record Profile(
    Trace trace, Matching matching, Detail detail, List<List<Timeline>> windows, long skew) {

  /// How much the recording shows, most first.
  public enum Detail {
    /// The GPU's kernels and the host's operators.
    KERNELS,
    /// Only the host's operators.
    OPERATORS,
    /// When each call started and ended.
    CALLS,
    /// How long each call took, but not when.
    DURATIONS,
    /// When the host made each call. For a call that does not block, the end is unreliable.
    LAUNCHES
  }

  /// Aligns the clocks of timelines that a reader has bound to the trace.
  public static Profile of(Trace trace, Detail detail, List<List<Timeline>> windows) {
    Matching matching = Matching.of(trace);
    List<Timeline> all = windows.stream().flatMap(List::stream).toList();
    int[] clockOf = new int[trace.calls().size()];
    for (int clock = 0; clock < all.size(); clock++) {
      for (int entry = 0; entry < all.get(clock).size(); entry++) {
        for (int call : all.get(clock).calls(entry)) {
          clockOf[call] = clock;
        }
      }
    }
    long[] offsets =
        Clocks.offsets(
            trace.calls(),
            matching,
            shared(
                trace.roster(),
                windows.stream()
                    .map(window -> window.stream().map(Timeline::rank).toList())
                    .toList()),
            call -> clockOf[call]);
    for (int clock = 0; clock < all.size(); clock++) {
      all.get(clock).shift(offsets[clock]);
    }
    return new Profile(trace, matching, detail, windows, spread(offsets));
  }

  /// From a trace whose calls were timed on the host, as in a capture or a dump.
  public static Profile ofCalls(Trace trace, Matching matching) {
    Calls calls = trace.calls();
    boolean blocking =
        IntStream.range(0, calls.size()).noneMatch(call -> calls.lane(call) >= Calls.STREAM)
            && IntStream.range(0, calls.size()).anyMatch(call -> calls.end(call) > 0);
    return ofCalls(trace, matching, blocking ? Detail.CALLS : Detail.LAUNCHES);
  }

  /// From a trace that holds nothing but the times of its calls.
  public static Profile ofCalls(Trace trace, Matching matching, Detail detail) {
    Calls calls = trace.calls();
    long[] offsets =
        Clocks.offsets(
            calls,
            matching,
            shared(
                trace.roster(),
                List.of(IntStream.range(0, trace.roster().size()).boxed().toList())),
            calls::rank);
    List<Timeline> timelines = new CallTimelines(trace, matching, detail, offsets).all();
    return new Profile(
        trace,
        matching,
        detail,
        timelines.isEmpty() ? List.of() : List.of(timelines),
        spread(offsets));
  }

  /// For each rank of each window, the number of the first one on its host.
  private static int[] shared(Roster roster, List<List<Integer>> windows) {
    IntArrayList shared = new IntArrayList();
    for (List<Integer> ranks : windows) {
      Map<Integer, Integer> firstOfHost = new HashMap<>();
      for (int rank : ranks) {
        int host = roster.host(rank);
        shared.add(
            host == Roster.UNKNOWN_HOST
                ? shared.size()
                : firstOfHost.computeIfAbsent(host, _ -> shared.size()));
      }
    }
    return shared.toIntArray();
  }

  private static long spread(long[] offsets) {
    return Arrays.stream(offsets).max().orElse(0) - Arrays.stream(offsets).min().orElse(0);
  }
}
