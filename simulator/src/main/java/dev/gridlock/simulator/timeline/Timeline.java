package dev.gridlock.simulator.timeline;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/// One rank in one profiling window, as entries in the order in which its host issued them. The
/// kernels between two calls are one entry, so its size follows the calls and not the kernels.
/// Times are in nanoseconds.
public final class Timeline implements EntryTimes {
  /// The step number of a mark that starts no step, and of activities in a file without steps.
  public static final int NO_STEP = -1;

  /// What an entry is.
  public enum Kind {
    /// A run of kernels on one stream.
    KERNELS,
    /// One communication call, or several that were launched as one.
    CALLS,
    /// The host blocks until earlier entries have ended.
    SYNC,
    /// A step, or the recording, starts or ends.
    MARK
  }

  private final List<Kind> kinds = new ArrayList<>();
  private final LongArrayList issues = new LongArrayList();
  private final LongArrayList starts = new LongArrayList();
  private final LongArrayList ends = new LongArrayList();
  private final LongArrayList hostWork = new LongArrayList();

  /// The busy time of kernels, or a mark's step number.
  private final LongArrayList values = new LongArrayList();

  private final IntArrayList firstCall = IntArrayList.of(0);
  private final IntArrayList firstPrerequisite = IntArrayList.of(0);
  private final IntArrayList prerequisites = new IntArrayList();
  private final Map<Integer, Map<Activity, Activity.Total>> activities = new HashMap<>();
  private IntList calls = IntList.of();
  private int rank;
  private String file = "";
  private long shift;

  Timeline() {}

  int add(Kind kind, long issued, long start, long end, long work, long value, IntList after) {
    kinds.add(kind);
    issues.add(issued);
    starts.add(start);
    ends.add(end);
    hostWork.add(work);
    values.add(value);
    firstCall.add(firstCall.getInt(size() - 1) + (kind == Kind.CALLS ? (int) value : 0));
    prerequisites.addAll(after);
    firstPrerequisite.add(prerequisites.size());
    return size() - 1;
  }

  /// Ties it to a trace. `calls` are the trace's numbers for its calls, in order.
  public void bind(int rank, String file, IntList calls) {
    this.rank = rank;
    this.file = file;
    this.calls = calls;
  }

  /// Moves all its times, to correct its host's clock.
  void shift(long nanos) {
    shift = nanos;
  }

  public int rank() {
    return rank;
  }

  public String file() {
    return file;
  }

  public int size() {
    return kinds.size();
  }

  public Kind kind(int entry) {
    return kinds.get(entry);
  }

  /// When the host issued it. For kernels, the earliest time from which they could have run without
  /// waiting for a launch.
  @Override
  public long issued(int entry) {
    return issues.getLong(entry) + shift;
  }

  public long start(int entry) {
    return starts.getLong(entry) + shift;
  }

  @Override
  public long end(int entry) {
    return ends.getLong(entry) + shift;
  }

  /// How long the host worked since the previous entry. Time in which it was blocked is left out.
  public long hostWork(int entry) {
    return hostWork.getLong(entry);
  }

  /// How long its kernels ran.
  public long busy(int entry) {
    return kind(entry) == Kind.KERNELS ? values.getLong(entry) : 0;
  }

  /// The step that starts here, or [#NO_STEP].
  public int step(int entry) {
    return kind(entry) == Kind.MARK ? (int) values.getLong(entry) : NO_STEP;
  }

  /// Its calls in the trace.
  public IntList calls(int entry) {
    return calls.subList(firstCall.getInt(entry), firstCall.getInt(entry + 1));
  }

  /// The earlier entries that must end before it starts or, for a sync, ends.
  public IntList prerequisites(int entry) {
    return prerequisites.subList(
        firstPrerequisite.getInt(entry), firstPrerequisite.getInt(entry + 1));
  }

  /// The prerequisite that held the entry up, or -1 if all had ended when the host issued it.
  public int heldUpBy(int entry) {
    int last = -1;
    long time = issued(entry);
    for (int i = firstPrerequisite.getInt(entry); i < firstPrerequisite.getInt(entry + 1); i++) {
      if (end(prerequisites.getInt(i)) > time) {
        last = prerequisites.getInt(i);
        time = end(last);
      }
    }
    return last;
  }

  /// When it was issued and its prerequisites had ended.
  public long ready(int entry) {
    int last = heldUpBy(entry);
    return last < 0 ? issued(entry) : end(last);
  }

  /// The longest activities of each step, by step number. A reader fills it.
  public Map<Integer, Map<Activity, Activity.Total>> activities() {
    return activities;
  }
}
