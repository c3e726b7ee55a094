package dev.gridlock.diagnostics.profiler;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;

/// Finds the stretches in which a rank's host was blocked, and so did no work of its own.
final class HostWaits {
  /// A call of CUDA that takes so long did more than queue its work.
  private static final long SLOW_CALL = 100_000;

  /// With this many launches outstanding, a slow one has met a full queue.
  private static final int DEEP_QUEUE = 256;

  /// A host that polls for a GPU's call is silent for at least this long.
  private static final long LEAST_POLLING = 2_000_000;

  /// `queueFull` says that it waited for room to launch, and not for any result.
  record Wait(long start, long end, boolean queueFull) {}

  private HostWaits() {}

  /// By their ends.
  static List<Wait> in(
      KinetoEvents events,
      BitSet threads,
      long[] launches,
      List<ProfiledCall> calls,
      List<HostActivities.Silence> silences) {
    List<Wait> waits = new ArrayList<>();
    long[] launched = Arrays.stream(launches).sorted().toArray();
    long[] ended = events.gpu.ends.longStream().sorted().toArray();
    Spans cuda = events.cuda;
    for (int span = 0; span < cuda.size(); span++) {
      long start = cuda.start(span);
      long end = cuda.end(span);
      Names.Meaning meaning = events.names.meaning(cuda.name(span));
      if (!threads.get(cuda.track(span))
          || (meaning != Names.Meaning.SYNC && end - start < SLOW_CALL)) {
        continue;
      }
      int queued = countUpTo(launched, start - 1) - countUpTo(ended, start);
      if (meaning == Names.Meaning.SYNC
          || (meaning == Names.Meaning.POSSIBLE_SYNC
              && countUpTo(ended, end) > countUpTo(ended, (start + end) / 2))) {
        waits.add(new Wait(start, end, false));
      } else if (queued >= DEEP_QUEUE) {
        waits.add(new Wait(start, end, true));
      }
    }
    addSilent(calls, silences, waits);
    waits.sort(Comparator.comparingLong(Wait::end));
    return waits;
  }

  /// Waiting for gloo, or polling for NCCL, leaves no span. It shows as a silence in which a call
  /// ends.
  private static void addSilent(
      List<ProfiledCall> calls, List<HostActivities.Silence> silences, List<Wait> waits) {
    List<ProfiledCall> byEnd =
        calls.stream().sorted(Comparator.comparingLong(ProfiledCall::end)).toList();
    long[] ends = byEnd.stream().mapToLong(ProfiledCall::end).toArray();
    for (HostActivities.Silence silence : silences) {
      int last = countUpTo(ends, silence.end()) - 1;
      if (last >= 0 && ends[last] > silence.start()) {
        long length = silence.end() - silence.start();
        if (byEnd.get(last).onHost()
            || (length >= LEAST_POLLING && 20 * (silence.end() - ends[last]) < length)) {
          waits.add(new Wait(silence.start(), ends[last], false));
        }
      }
    }
    // A call that ended while the host was busy was still waited for, at no cost.
    calls.stream()
        .filter(ProfiledCall::onHost)
        .forEach(call -> waits.add(new Wait(call.end(), call.end() + 1, false)));
  }

  /// How many of the sorted values are at most `limit`.
  static int countUpTo(long[] sorted, long limit) {
    int low = 0;
    int high = sorted.length;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (sorted[middle] <= limit) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
