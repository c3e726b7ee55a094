package dev.gridlock.simulator.profile;

import dev.gridlock.simulator.timeline.Profile;
import dev.gridlock.simulator.timeline.Timeline;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.Signature;
import dev.gridlock.simulator.trace.Trace;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/// All calls of one kind on one communicator from one place, summed over the ranks and the run.
///
/// @param where the call site, or empty if it is not recorded
/// @param bytes the sizes of the calls, where they are known
/// @param waitingSeconds the part of `seconds` before the last peer arrived
public record CallTotal(
    String where,
    Operation operation,
    String communicator,
    long calls,
    long bytes,
    double seconds,
    double waitingSeconds) {

  /// The longest first.
  static List<CallTotal> of(Job job) {
    record Key(int site, Operation operation, String communicator) {}
    Trace trace = job.trace();
    Calls calls = trace.calls();
    Map<Key, CallTotal> totals = new LinkedHashMap<>();
    for (Window window : job.windows) {
      for (Timeline timeline : window.timelines()) {
        long[] counted = countedFrom(job, timeline);
        for (int entry = 0; entry < timeline.size(); entry++) {
          IntList batch = timeline.calls(entry);
          for (int call : batch) {
            Signature signature = calls.signature(call);
            String name =
                calls.communicator(call) == Communicator.NONE
                    ? ""
                    : trace.communicatorOf(call).name();
            long start = counted[entry];
            totals.merge(
                new Key(calls.siteNumber(call), signature.operation(), name),
                new CallTotal(
                    "",
                    signature.operation(),
                    name,
                    1,
                    Math.max(0, signature.count()) * signature.elementBytes(),
                    (timeline.end(entry) - start) / 1e9 / batch.size(),
                    Math.max(0, job.arrivals.waitEnd(timeline, entry) - start)
                        / 1e9
                        / batch.size()),
                CallTotal::plus);
          }
        }
      }
    }
    Map<List<Object>, CallTotal> byPlace = new LinkedHashMap<>();
    totals.forEach(
        (key, total) -> {
          String where = key.site == Calls.NONE ? "" : calls.sites().get(key.site).own().toString();
          byPlace.merge(
              List.of(where, key.operation, key.communicator), total.at(where), CallTotal::plus);
        });
    return byPlace.values().stream()
        .sorted(Comparator.comparingDouble(total -> -total.seconds))
        .toList();
  }

  /// Without a GPU, a non-blocking call costs time only once the host waits for it.
  private static long[] countedFrom(Job job, Timeline timeline) {
    long[] from = new long[timeline.size()];
    for (int entry = 0; entry < from.length; entry++) {
      from[entry] = timeline.start(entry);
      if (timeline.kind(entry) == Timeline.Kind.SYNC
          && job.profile.detail() != Profile.Detail.KERNELS) {
        for (int call : timeline.prerequisites(entry)) {
          from[call] = Math.max(from[call], Math.min(timeline.start(entry), timeline.end(call)));
        }
      }
    }
    return from;
  }

  private CallTotal at(String place) {
    return new CallTotal(place, operation, communicator, calls, bytes, seconds, waitingSeconds);
  }

  private CallTotal plus(CallTotal other) {
    return new CallTotal(
        where,
        operation,
        communicator,
        calls + other.calls,
        bytes + other.bytes,
        seconds + other.seconds,
        waitingSeconds + other.waitingSeconds);
  }
}
