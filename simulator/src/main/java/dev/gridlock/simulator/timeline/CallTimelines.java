package dev.gridlock.simulator.timeline;

import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.simulator.trace.LongColumn;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.Trace;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntHeapPriorityQueue;
import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.ints.IntPriorityQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.stream.IntStream;

/// Timelines for a recording of calls alone. Whatever time a rank does not wait counts as its work.
final class CallTimelines {
  private final Trace trace;
  private final Calls calls;
  private final Matching matching;
  private final Profile.Detail detail;
  private final long[] offsets;
  private final long[] lastArrivals;

  /// For a non-blocking receive, when the wait for it started.
  private final LongColumn awaitedAt = new LongColumn();

  CallTimelines(Trace trace, Matching matching, Profile.Detail detail, long[] offsets) {
    this.trace = trace;
    this.calls = trace.calls();
    this.matching = matching;
    this.detail = detail;
    this.offsets = offsets;
    IntStream.range(0, trace.roster().size()).forEach(this::findWaitsForReceives);
    lastArrivals = new long[matching.matches()];
    for (int call = 0; call < calls.size(); call++) {
      int match = matching.matchOf(call);
      if (match != Matching.NONE && isTimed(call)) {
        lastArrivals[match] = Math.max(lastArrivals[match], start(call));
      }
    }
  }

  /// MPI mostly moves a message only while its receiver is inside the library. So a sender can wait
  /// for a receive that was posted long ago, and the receive counts from the wait for it.
  private void findWaitsForReceives(int rank) {
    IntPriorityQueue open =
        new IntHeapPriorityQueue((a, b) -> Long.compare(calls.end(a), calls.end(b)));
    for (int position = 0; position < trace.callCount(rank); position++) {
      int call = trace.call(rank, position);
      if (calls.lane(call) == Calls.REQUEST
          && calls.operation(call) == Operation.RECV
          && calls.end(call) > 0) {
        open.enqueue(call);
      }
      while (isWait(call) && !open.isEmpty() && calls.end(open.firstInt()) <= calls.end(call)) {
        int receive = open.dequeueInt();
        awaitedAt.set(receive, calls.end(receive) >= calls.start(call) ? calls.start(call) : 0);
      }
    }
  }

  List<Timeline> all() {
    List<Timeline> timelines = new ArrayList<>();
    for (int rank = 0; rank < trace.roster().size(); rank++) {
      IntArrayList own = new IntArrayList();
      for (int position = 0; position < trace.callCount(rank); position++) {
        int call = trace.call(rank, position);
        if (isTimed(call) && (isWait(call) || matching.matchOf(call) != Matching.NONE)) {
          own.add(call);
        }
      }
      if (!own.isEmpty()) {
        own.sort((a, b) -> Long.compare(start(a), start(b)));
        timelines.add(timeline(rank, own));
      }
    }
    return timelines;
  }

  private Timeline timeline(int rank, IntList own) {
    TimelineBuilder builder = new TimelineBuilder(start(own.getInt(0)));
    boolean recordsWaits = own.intStream().anyMatch(this::isWait);
    IntArrayList made = new IntArrayList();
    Queue<Long> pendingEnds = new PriorityQueue<>();
    long previous = 0;
    long last = 0;
    for (int call : own) {
      // A rank that records no waits is taken to wait when a call of its own ends in a pause.
      long ended = 0;
      while (!pendingEnds.isEmpty() && pendingEnds.element() <= start(call)) {
        ended = pendingEnds.remove();
      }
      if (ended > previous) {
        builder.sync(previous, ended);
      }
      previous = start(call);
      long end = end(call);
      last = Math.max(last, end);
      if (!isWait(call)) {
        builder.calls(TimelineBuilder.NO_STREAM, start(call), start(call), end, 1);
        made.add(call);
      }
      if (isWait(call) || (blocks(call) && !isPaired(call))) {
        builder.sync(start(call), end);
      } else if (!recordsWaits || blocks(call)) {
        pendingEnds.add(end);
      }
    }
    builder.sync(previous, last);
    Timeline timeline = builder.finish(last);
    Location record = calls.record(own.getInt(0));
    timeline.bind(rank, record == null ? "" : record.file(), made);
    return timeline;
  }

  /// Whether the rank makes its next call before this one returns, as in `MPI_Sendrecv`.
  private boolean isPaired(int call) {
    int rank = calls.rank(call);
    int next = trace.position(call) + 1;
    return next < trace.callCount(rank)
        && calls.start(trace.call(rank, next)) > 0
        && calls.start(trace.call(rank, next)) < calls.end(call);
  }

  private boolean isTimed(int call) {
    return calls.start(call) > 0 && calls.state(call) != CallState.PLANNED;
  }

  private boolean isWait(int call) {
    Operation operation = calls.operation(call);
    return (operation == Operation.WAIT || operation == Operation.SYNC) && calls.end(call) > 0;
  }

  private boolean blocks(int call) {
    return calls.lane(call) == Calls.HOST && calls.end(call) > 0;
  }

  private long start(int call) {
    return Math.max(calls.start(call), awaitedAt.get(call)) + offsets[calls.rank(call)];
  }

  /// A host notices the end of a non-blocking call late, so the last arrival stands in for it. One
  /// that was seen to end before that has waited for nobody.
  private long end(int call) {
    long recorded =
        calls.end(call) == 0 ? Long.MAX_VALUE : calls.end(call) + offsets[calls.rank(call)];
    boolean byGpu = detail != Profile.Detail.LAUNCHES && calls.lane(call) >= Calls.STREAM;
    boolean exact = calls.end(call) > 0 && (byGpu || blocks(call) || isWait(call));
    if (exact) {
      return Math.max(start(call), recorded);
    }
    long lastArrival = lastArrivals[matching.matchOf(call)];
    return recorded < lastArrival ? start(call) : lastArrival;
  }
}
