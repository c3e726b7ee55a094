package dev.gridlock.simulator.profile;

import dev.gridlock.simulator.timeline.Activity;
import dev.gridlock.simulator.timeline.Medians;
import dev.gridlock.simulator.timeline.Timeline;
import dev.gridlock.simulator.trace.Trace;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/// What one rank's GPU or host did in a window, beside what is usual. It is summed in segments: the
/// stretches between two calls. Ranks that make the same calls at the same stage of a pipeline are
/// peers, and their segments correspond.
final class Work {
  final Window window;
  final int member;
  final Timeline timeline;
  final Resource resource;
  final long[] own;

  /// The median of its peers or, if it has none, of its own steps.
  final long[] usual;

  private final int[] segmentOf;
  private final int[] firstSegment;
  private List<Work> peers = List.of();
  private long[] usualTotals = {};

  private Work(Window window, int member, Resource resource) {
    this.window = window;
    this.member = member;
    this.resource = resource;
    timeline = window.timelines().get(member);
    segmentOf = new int[timeline.size()];
    Arrays.fill(segmentOf, -1);
    firstSegment = new int[window.steps() + 1];
    LongArrayList sums = new LongArrayList();
    for (int step = 0; step < window.steps(); step++) {
      long sum = 0;
      int last = window.bound(member, step + 1);
      for (int entry = window.bound(member, step) + 1; entry <= last; entry++) {
        segmentOf[entry] = sums.size();
        sum += resource.work(timeline, entry);
        if (entry == last || window.isMatched(timeline, entry)) {
          sums.add(sum);
          sum = 0;
        }
      }
      firstSegment[step + 1] = sums.size();
    }
    own = sums.toLongArray();
    usual = new long[own.length];
  }

  /// Of each member of the window.
  static List<Work> in(Window window, Resource resource, Trace trace) {
    Map<Integer, Integer> stages = PipelineStages.of(window.timelines(), trace.calls());
    List<Work> all = new ArrayList<>();
    Map<List<Long>, List<Work>> roles = new LinkedHashMap<>();
    for (int member = 0; member < window.timelines().size(); member++) {
      Work work = new Work(window, member, resource);
      all.add(work);
      List<Long> role =
          List.of(
              work.callPattern(trace),
              (long) work.own.length,
              (long) stages.getOrDefault(work.rank(), 0));
      roles.computeIfAbsent(role, _ -> new ArrayList<>()).add(work);
    }
    roles.values().forEach(Work::compare);
    return all;
  }

  /// Sizes are left out: they differ between peers where work is dealt out unevenly.
  private long callPattern(Trace trace) {
    long hash = Arrays.hashCode(firstSegment);
    for (int entry = 0; entry < timeline.size(); entry++) {
      if (segmentOf[entry] >= 0 && window.isMatched(timeline, entry)) {
        for (int call : timeline.calls(entry)) {
          hash = hash * 1_000_003 + trace.calls().operation(call).toString().hashCode();
          hash = hash * 31 + trace.communicatorOf(call).size();
        }
      }
    }
    return hash;
  }

  private static void compare(List<Work> peers) {
    Work first = peers.getFirst();
    int steps = first.window.steps();
    long[] totals = new long[steps];
    if (peers.size() == 1) {
      first.compareWithOwnSteps();
      Arrays.fill(
          totals, Medians.lower(IntStream.range(0, steps).mapToLong(first::total).toArray()));
    } else {
      long[] values = new long[peers.size()];
      for (int segment = 0; segment < first.own.length; segment++) {
        for (int peer = 0; peer < values.length; peer++) {
          values[peer] = peers.get(peer).own[segment];
        }
        first.usual[segment] = Medians.lower(values);
      }
      Arrays.setAll(
          totals,
          step -> Medians.lower(peers.stream().mapToLong(peer -> peer.total(step)).toArray()));
    }
    for (Work peer : peers) {
      peer.peers = peers;
      peer.usualTotals = totals;
      System.arraycopy(first.usual, 0, peer.usual, 0, peer.usual.length);
    }
  }

  private void compareWithOwnSteps() {
    int steps = window.steps();
    int length = firstSegment[1];
    boolean alike =
        IntStream.rangeClosed(0, steps).allMatch(step -> firstSegment[step] == step * length);
    System.arraycopy(own, 0, usual, 0, own.length);
    for (int segment = 0; alike && segment < length; segment++) {
      int position = segment;
      long median =
          Medians.lower(
              IntStream.range(0, steps).mapToLong(step -> own[step * length + position]).toArray());
      for (int step = 0; step < steps; step++) {
        usual[step * length + segment] = median;
      }
    }
  }

  int rank() {
    return timeline.rank();
  }

  /// With itself.
  List<Work> peers() {
    return peers;
  }

  /// -1 for an entry outside the steps.
  int segmentOf(int entry) {
    return segmentOf[entry];
  }

  IntStream segments(int step) {
    return IntStream.range(firstSegment[step], firstSegment[step + 1]);
  }

  long excess(int segment) {
    return Math.max(0, own[segment] - usual[segment]);
  }

  long total(int step) {
    long total = 0;
    for (int segment = firstSegment[step]; segment < firstSegment[step + 1]; segment++) {
      total += own[segment];
    }
    return total;
  }

  long usualTotal(int step) {
    return usualTotals[step];
  }

  /// What it spent a step on. For steps that were not marked, that is the whole window's.
  Map<Activity, Activity.Total> activities(int step) {
    Map<Activity, Activity.Total> own = new HashMap<>(allActivities(step));
    own.keySet()
        .removeIf(
            activity -> (activity.type() == Activity.Type.KERNEL) != (resource == Resource.GPU));
    return own;
  }

  /// The same for its rank's GPU and host together.
  Map<Activity, Activity.Total> allActivities(int step) {
    return timeline.activities().getOrDefault(timeline.step(window.bound(member, step)), Map.of());
  }
}
