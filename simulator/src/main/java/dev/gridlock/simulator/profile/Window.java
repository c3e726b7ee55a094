package dev.gridlock.simulator.profile;

import dev.gridlock.simulator.timeline.EntryTimes;
import dev.gridlock.simulator.timeline.Profile;
import dev.gridlock.simulator.timeline.Timeline;
import dev.gridlock.simulator.trace.Calls;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import it.unimi.dsi.fastutil.ints.IntSet;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/// Timelines that were recorded together, cut into steps. A step holds the entries after one bound,
/// up to and with the next.
final class Window {
  /// The most calls in a step that is found by its repeating.
  private static final int MAX_PERIOD = 4096;

  /// Where the steps come from.
  enum Steps {
    MARKED,
    REPEATED,
    WHOLE
  }

  private final Calls calls;
  private final Arrivals arrivals;
  private final List<Timeline> timelines;
  private final Steps source;
  private int[][] bounds;
  private long[] times;

  Window(Profile profile, Arrivals arrivals, List<Timeline> timelines) {
    this.calls = profile.trace().calls();
    this.arrivals = arrivals;
    this.timelines = timelines;
    int[][] found = marked();
    Steps kind = Steps.MARKED;
    if (found[0].length < 2) {
      found = timelines.stream().map(this::repeated).toArray(int[][]::new);
      kind = Steps.REPEATED;
    }
    if (found[0].length < 2
        || Arrays.stream(found).mapToInt(own -> own.length).distinct().count() > 1) {
      found = timelines.stream().map(this::whole).toArray(int[][]::new);
      kind = Steps.WHOLE;
    }
    source = kind;
    bounds = found;
    times = times(timelines::get);
    if (source == Steps.MARKED && endsInAStub()) {
      bounds =
          Arrays.stream(bounds)
              .map(own -> Arrays.copyOf(own, own.length - 1))
              .toArray(int[][]::new);
      times = Arrays.copyOf(times, times.length - 1);
    }
  }

  /// A step is over when every rank has reached its bound and all that it issued before has ended.
  long[] times(IntFunction<EntryTimes> ofMember) {
    long[] reached = new long[bounds[0].length];
    Arrays.fill(reached, Long.MIN_VALUE);
    for (int member = 0; member < bounds.length; member++) {
      EntryTimes own = ofMember.apply(member);
      long ended = Long.MIN_VALUE;
      for (int step = 0, entry = 0; step < reached.length; step++) {
        for (; entry < bounds[member][step]; entry++) {
          ended = Math.max(ended, own.end(entry));
        }
        reached[step] = Math.max(reached[step], Math.max(ended, own.issued(entry)));
      }
    }
    return reached;
  }

  /// The steps that all ranks have marked.
  private int[][] marked() {
    Map<Integer, Long> ranksOfStep =
        timelines.stream()
            .flatMap(
                timeline ->
                    IntStream.range(0, timeline.size()).map(timeline::step).distinct().boxed())
            .collect(Collectors.groupingBy(step -> step, Collectors.counting()));
    ranksOfStep.remove(Timeline.NO_STEP);
    int[][] marked = new int[timelines.size()][];
    for (int member = 0; member < marked.length; member++) {
      Timeline timeline = timelines.get(member);
      IntArrayList own = new IntArrayList();
      IntSet seen = new IntOpenHashSet();
      for (int entry = 0; entry < timeline.size(); entry++) {
        int step = timeline.step(entry);
        if (ranksOfStep.getOrDefault(step, 0L) == timelines.size() && seen.add(step)) {
          own.add(entry);
        }
      }
      if (!own.isEmpty()) {
        int end = own.getInt(own.size() - 1) + 1;
        while (timeline.kind(end) != Timeline.Kind.MARK) {
          end++;
        }
        own.add(end);
      }
      marked[member] = own.toIntArray();
    }
    return marked;
  }

  /// Stopping the profiler leaves a last step that holds only what came after the loop.
  private boolean endsInAStub() {
    int last = steps() - 1;
    return last > 0
        && (IntStream.range(0, last)
                .allMatch(
                    step -> 2 * duration(last) < duration(step) && callsIn(last) < callsIn(step))
            || IntStream.range(0, last).allMatch(step -> 2 * callsIn(last) < callsIn(step)));
  }

  private long callsIn(int step) {
    return IntStream.rangeClosed(bounds[0][step] + 1, bounds[0][step + 1])
        .filter(entry -> timelines.getFirst().kind(entry) == Timeline.Kind.CALLS)
        .count();
  }

  /// The rounds of the longest stretch in which the rank repeats its calls.
  private int[] repeated(Timeline timeline) {
    int[] entries = matchedEntries(timeline);
    long[] keys = new long[entries.length];
    for (int i = 0; i < keys.length; i++) {
      int call = timeline.calls(entries[i]).getInt(0);
      keys[i] =
          ((long) calls.signatureNumber(call) * 1_000_003 + calls.communicator(call)) * 1_000_003
              + calls.peer(call);
    }
    int middle = keys.length / 2;
    int bestFrom = 0;
    int bestLength = 0;
    int bestPeriod = 0;
    for (int period = 1; period <= Math.min(MAX_PERIOD, keys.length / 3); period++) {
      if (bestPeriod > 0 && period % bestPeriod == 0 && 2 * period <= bestLength) {
        continue;
      }
      int from = middle;
      int to = middle;
      while (from > 0
          && from - 1 + period < keys.length
          && keys[from - 1] == keys[from - 1 + period]) {
        from--;
      }
      while (to + period < keys.length && keys[to] == keys[to + period]) {
        to++;
      }
      int length = to + period - from;
      if (length >= 3 * period && length > bestLength) {
        bestFrom = from;
        bestLength = length;
        bestPeriod = period;
      }
    }
    if (bestPeriod == 0 || 2 * bestLength < keys.length) {
      return new int[0];
    }
    int[] rounds = new int[Math.ceilDiv(bestLength, bestPeriod)];
    for (int round = 0; round < rounds.length; round++) {
      rounds[round] = entries[bestFrom + round * bestPeriod];
    }
    return rounds;
  }

  /// Everything, but without the calls at either end that other ranks did not record.
  private int[] whole(Timeline timeline) {
    int[] matched = matchedEntries(timeline);
    int[] all =
        IntStream.range(0, timeline.size())
            .filter(entry -> timeline.kind(entry) == Timeline.Kind.CALLS)
            .toArray();
    return matched.length < 2 || matched.length == all.length
        ? new int[] {0, timeline.size() - 1}
        : new int[] {matched[0], matched[matched.length - 1]};
  }

  private int[] matchedEntries(Timeline timeline) {
    return IntStream.range(0, timeline.size())
        .filter(entry -> isMatched(timeline, entry))
        .toArray();
  }

  boolean isMatched(Timeline timeline, int entry) {
    return timeline.kind(entry) == Timeline.Kind.CALLS
        && arrivals.isMatched(timeline.calls(entry).getInt(0));
  }

  List<Timeline> timelines() {
    return timelines;
  }

  Steps source() {
    return source;
  }

  int steps() {
    return times.length - 1;
  }

  /// The entry at which a member's step starts; `step` may be one past the last.
  int bound(int member, int step) {
    return bounds[member][step];
  }

  /// When a step starts; `step` may be one past the last.
  long time(int step) {
    return times[step];
  }

  long duration(int step) {
    return times[step + 1] - times[step];
  }

  /// Of all steps together.
  long duration() {
    return times[steps()] - times[0];
  }
}
