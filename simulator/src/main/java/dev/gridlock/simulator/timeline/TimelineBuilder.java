package dev.gridlock.simulator.timeline;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntHeapPriorityQueue;
import it.unimi.dsi.fastutil.ints.IntPriorityQueue;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Reduces one rank's events to a [Timeline].
///
/// A profiler does not record which stream waits for which. So whatever was issued earlier and had
/// ended when an entry started counts as its prerequisite, and a replay keeps the observed order.
public final class TimelineBuilder {
  /// The stream of a call that queues behind nothing.
  public static final int NO_STREAM = -1;

  private static final int MAX_STREAMS = 64;

  /// How far a GPU's timestamps may be out of order, among themselves and against the host's.
  private static final long GPU_SLACK = 2_000;

  private static final long HOST_SLACK = 50_000;

  /// A stream that idles for longer starts a new run of kernels.
  private static final long LONG_IDLE = 1_000_000;

  /// The kernels of one stream since the last entry.
  private static final class Run {
    int stream;
    long issued;
    long start;
    long end;
    long busy;
  }

  /// One stream's entries, and the latest entry of each other stream that it already follows.
  private static final class Lane {
    final IntArrayList entries = new IntArrayList();
    final int[] follows = new int[MAX_STREAMS];
    @Nullable Run run;
    long end = Long.MIN_VALUE;

    Lane() {
      Arrays.fill(follows, -1);
    }
  }

  private final Timeline timeline = new Timeline();
  private final Long2IntOpenHashMap streamNumbers = new Long2IntOpenHashMap();
  private final List<Lane> lanes = new ArrayList<>();
  private final Lane host = new Lane();
  private final IntPriorityQueue requests =
      new IntHeapPriorityQueue((a, b) -> Long.compare(timeline.end(a), timeline.end(b)));
  private final IntArrayList after = new IntArrayList();
  private long hostTime;
  private long lastEvent;
  private long blocked;

  /// Events must then be added in the order of the host: by launch, and a sync by its end.
  public TimelineBuilder(long start) {
    hostTime = start;
    lastEvent = start;
    mark(start, Timeline.NO_STEP);
  }

  public void kernel(long stream, long launch, long start, long end) {
    int number = number(stream);
    Lane lane = lanes.get(number);
    long launched = advance(launch);
    if (lane.run != null && hasWaited(lane, launched, start)) {
      flush();
    }
    Run run = lane.run;
    if (run == null) {
      run = new Run();
      run.stream = number;
      run.issued = launched;
      run.start = start;
      lane.run = run;
    }
    run.issued = Math.max(run.issued, launched - run.busy);
    run.busy += Math.max(0, end - Math.max(start, lane.end));
    lane.end = Math.max(lane.end, end);
    run.end = lane.end;
  }

  /// Whether the stream stood idle while something on another stream ended.
  private boolean hasWaited(Lane lane, long launched, long start) {
    if (start - lane.end > LONG_IDLE) {
      return true;
    }
    if (start - lane.end <= GPU_SLACK) {
      return false;
    }
    for (Lane other : lanes) {
      int ended = lastEndedBy(other, start + GPU_SLACK);
      Run run = other.run;
      if ((ended >= 0 && timeline.end(ended) > lane.end)
          || (run != null
              && run.end <= start
              && run.end > Math.max(lane.end, launched) + HOST_SLACK)) {
        return true;
      }
    }
    return false;
  }

  /// `count` calls that were launched as one.
  public void calls(long stream, long launch, long start, long end, int count) {
    flush();
    long issued = advance(launch);
    after.clear();
    if (stream == NO_STREAM) {
      requests.enqueue(add(Timeline.Kind.CALLS, issued, start, end, count));
    } else {
      Lane lane = lanes.get(number(stream));
      follow(lane, start + GPU_SLACK);
      lane.entries.add(add(Timeline.Kind.CALLS, issued, start, end, count));
      lane.end = Math.max(lane.end, end);
    }
  }

  /// The host was blocked until what it had issued earlier ended.
  public void sync(long start, long end) {
    flush();
    long from = advance(start);
    long to = advance(end);
    long limit = to + Math.max(HOST_SLACK, (to - from) / 50);
    after.clear();
    follow(host, limit);
    while (!requests.isEmpty() && timeline.end(requests.firstInt()) <= to) {
      after.add(requests.dequeueInt());
    }
    add(Timeline.Kind.SYNC, from, from, to, 0);
    hostTime = to;
  }

  /// The host was blocked for so long because the GPU's queue was full.
  public void blocked(long nanos) {
    blocked += nanos;
  }

  public void mark(long time, int step) {
    flush();
    after.clear();
    long at = advance(time);
    add(Timeline.Kind.MARK, at, at, at, step);
  }

  public Timeline finish(long end) {
    mark(end, Timeline.NO_STEP);
    return timeline;
  }

  private long advance(long time) {
    lastEvent = Math.max(lastEvent, time);
    return lastEvent;
  }

  private int number(long stream) {
    int number = streamNumbers.getOrDefault(stream, -1);
    if (number < 0) {
      number = streamNumbers.size() % MAX_STREAMS;
      streamNumbers.put(stream, number);
      if (number == lanes.size()) {
        lanes.add(new Lane());
      }
    }
    return number;
  }

  /// Turns the open runs into entries, each after those that it may have waited for.
  private void flush() {
    List<Run> runs = new ArrayList<>();
    for (Lane lane : lanes) {
      if (lane.run != null) {
        runs.add(lane.run);
        lane.run = null;
      }
    }
    runs.sort(Comparator.comparingLong(run -> run.end));
    for (Run run : runs) {
      Lane lane = lanes.get(run.stream);
      after.clear();
      follow(lane, run.start + GPU_SLACK);
      long issued = Math.max(hostTime, run.issued);
      lane.entries.add(add(Timeline.Kind.KERNELS, issued, run.start, run.end, run.busy));
    }
  }

  /// Collects the prerequisites of the lane's next entry, without those that are implied.
  private void follow(Lane lane, long time) {
    for (int stream = 0; stream < lanes.size(); stream++) {
      int entry = lastEndedBy(lanes.get(stream), time);
      if (entry > Math.max(lane.follows[stream], host.follows[stream])) {
        after.add(entry);
        lane.follows[stream] = entry;
      }
    }
  }

  private int lastEndedBy(Lane lane, long time) {
    int low = 0;
    int high = lane.entries.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (timeline.end(lane.entries.getInt(middle)) <= time) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low == 0 ? -1 : lane.entries.getInt(low - 1);
  }

  private int add(Timeline.Kind kind, long issued, long start, long end, long value) {
    long spared = Math.min(blocked, issued - hostTime);
    long work = issued - hostTime - spared;
    blocked -= spared;
    hostTime = issued;
    return timeline.add(kind, issued, start, end, work, value, after);
  }
}
