package dev.gridlock.simulator.profile;

import dev.gridlock.simulator.timeline.Profile;
import dev.gridlock.simulator.timeline.Timeline;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;

/// Splits a rank's time by use. Where things overlap, compute counts before transfer, and transfer
/// before waiting, so communication counts only where nothing hides it.
final class Breakdown {
  /// From `time` on, one more or one less of something is under way.
  private record Change(long time, Span.Use use, double amount) {}

  private Breakdown() {}

  /// Gives `spans` the rank's time from `from` to `to`, in order and without holes.
  static void split(Job job, Timeline timeline, long from, long to, Consumer<Span> spans) {
    boolean onGpu = job.profile.detail() == Profile.Detail.KERNELS;
    List<Change> changes = new ArrayList<>();
    for (int entry = 0; entry < timeline.size(); entry++) {
      long start = timeline.start(entry);
      long end = timeline.end(entry);
      if (!onGpu) {
        add(
            changes,
            Span.Use.COMPUTE,
            timeline.issued(entry) - timeline.hostWork(entry),
            timeline.issued(entry),
            1);
      }
      if (timeline.kind(entry) == Timeline.Kind.KERNELS) {
        add(
            changes,
            Span.Use.COMPUTE,
            start,
            end,
            (double) timeline.busy(entry) / Math.max(1, end - start));
      } else if (timeline.kind(entry) == Timeline.Kind.CALLS) {
        long arrived = job.arrivals.waitEnd(timeline, entry);
        add(changes, Span.Use.WAITING, start, arrived, 1);
        add(changes, Span.Use.TRANSFER, arrived, end, 1);
      } else if (!onGpu) {
        add(changes, Span.Use.TRANSFER, timeline.ready(entry), end, 1);
      }
    }
    changes.sort(Comparator.comparingLong(Change::time));
    changes.add(new Change(Long.MAX_VALUE, Span.Use.IDLE, 0));
    double computing = 0;
    double transferring = 0;
    double waiting = 0;
    long time = from;
    for (Change change : changes) {
      long until = Math.min(change.time, to);
      if (until > time) {
        long busyUntil = time + Math.round(Math.clamp(computing, 0, 1) * (until - time));
        Span.Use rest =
            transferring > 0 ? Span.Use.TRANSFER : waiting > 0 ? Span.Use.WAITING : Span.Use.IDLE;
        if (busyUntil > time) {
          spans.accept(new Span(timeline.rank(), Span.Use.COMPUTE, time, busyUntil));
        }
        if (until > busyUntil) {
          spans.accept(new Span(timeline.rank(), rest, busyUntil, until));
        }
        time = until;
      }
      computing += change.use == Span.Use.COMPUTE ? change.amount : 0;
      transferring += change.use == Span.Use.TRANSFER ? change.amount : 0;
      waiting += change.use == Span.Use.WAITING ? change.amount : 0;
    }
  }

  private static void add(List<Change> changes, Span.Use use, long start, long end, double amount) {
    if (end > start) {
      changes.add(new Change(start, use, amount));
      changes.add(new Change(end, use, -amount));
    }
  }
}
