package dev.gridlock.simulator.trace;

import it.unimi.dsi.fastutil.ints.IntList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// For each thread of a job, how many of the trace's calls are known to have come before. It is a
/// tree that never changes its value, so that the clocks of many threads share whatever they agree
/// on. Nodes with one child are left out, so a clock that knows a few neighbours is low in any job.
public final class VectorClock {
  private static final int BITS = 4;
  private static final int WIDTH = 1 << BITS;
  private static final int[] ZEROS = new int[WIDTH];
  private static final VectorClock[] NO_CHILDREN = {};

  /// The clock that knows nothing.
  public static final VectorClock EMPTY = new VectorClock(0, 0, NO_CHILDREN, ZEROS);

  private final int height;

  /// Any thread in its range.
  private final int member;

  private final VectorClock[] children;
  private final int[] times;

  // After a barrier, every thread joins much the same old clock with one and the same new one.
  private @Nullable VectorClock lastOther;
  private VectorClock lastJoin = this;

  private VectorClock(int height, int member, VectorClock[] children, int[] times) {
    this.height = height;
    this.member = member;
    this.children = children;
    this.times = times;
  }

  private static VectorClock of(int thread, int time) {
    VectorClock leaf = new VectorClock(0, thread, NO_CHILDREN, new int[WIDTH]);
    leaf.times[leaf.slot(thread)] = time;
    return leaf;
  }

  public int get(int thread) {
    if (!covers(thread)) {
      return 0;
    }
    return height == 0 ? times[slot(thread)] : children[slot(thread)].get(thread);
  }

  /// Knows too that the thread has come this far.
  public VectorClock with(int thread, int time) {
    return join(of(thread, time));
  }

  private boolean covers(int thread) {
    return (thread ^ member) >>> (BITS * height) < WIDTH;
  }

  private int slot(int thread) {
    return thread >>> (BITS * height) & (WIDTH - 1);
  }

  /// Knows these too: a thread and its time, and so on. Neighbouring threads share the copying.
  public VectorClock withAll(IntList stamps) {
    VectorClock added = EMPTY;
    for (int i = 0; i < stamps.size(); i += 2) {
      added = added.raised(stamps.getInt(i), stamps.getInt(i + 1));
    }
    return join(added);
  }

  /// Changes a clock that nobody else has seen yet in place.
  private VectorClock raised(int thread, int time) {
    if (equals(EMPTY) || !covers(thread)) {
      return with(thread, time);
    }
    int slot = slot(thread);
    if (height == 0) {
      times[slot] = Math.max(times[slot], time);
    } else {
      children[slot] = children[slot].raised(thread, time);
    }
    return this;
  }

  /// What either knows. Where one of them knows it all, its part is used as it is.
  public VectorClock join(VectorClock other) {
    if (equals(other) || other.equals(EMPTY)) {
      return this;
    }
    if (equals(EMPTY)) {
      return other;
    }
    if (height < other.height) {
      return other.join(this);
    }
    if (!covers(other.member)) {
      return beside(other);
    }
    if (height > other.height) {
      return above(other);
    }
    if (height == 0) {
      return joinTimes(other);
    }
    return other.equals(lastOther) ? lastJoin : joinChildren(other);
  }

  /// The two ranges lie apart, so both become children of the lowest node that covers them.
  private VectorClock beside(VectorClock other) {
    int level = (Integer.SIZE - 1 - Integer.numberOfLeadingZeros(member ^ other.member)) / BITS;
    VectorClock parent = new VectorClock(level, member, new VectorClock[WIDTH], ZEROS);
    Arrays.fill(parent.children, EMPTY);
    parent.children[parent.slot(member)] = this;
    parent.children[parent.slot(other.member)] = other;
    return parent;
  }

  /// The other lies within the range of one child.
  private VectorClock above(VectorClock other) {
    int slot = slot(other.member);
    VectorClock child = children[slot].join(other);
    if (child.equals(children[slot])) {
      return this;
    }
    VectorClock[] changed = children.clone();
    changed[slot] = child;
    return new VectorClock(height, member, changed, ZEROS);
  }

  private VectorClock joinTimes(VectorClock other) {
    boolean ahead = false;
    boolean behind = false;
    for (int i = 0; i < WIDTH; i++) {
      ahead |= times[i] > other.times[i];
      behind |= times[i] < other.times[i];
    }
    if (!ahead || !behind) {
      return ahead ? this : other;
    }
    int[] later = new int[WIDTH];
    for (int i = 0; i < WIDTH; i++) {
      later[i] = Math.max(times[i], other.times[i]);
    }
    return new VectorClock(0, member, NO_CHILDREN, later);
  }

  private VectorClock joinChildren(VectorClock other) {
    VectorClock @Nullable [] joined = null;
    boolean ahead = false;
    int differences = 0;
    for (int i = 0; i < WIDTH; i++) {
      if (!children[i].equals(other.children[i])) {
        VectorClock child = children[i].join(other.children[i]);
        differences++;
        ahead |= !child.equals(other.children[i]);
        if (!child.equals(children[i])) {
          joined = joined == null ? children.clone() : joined;
          joined[i] = child;
        }
      }
    }
    VectorClock join =
        !ahead ? other : joined == null ? this : new VectorClock(height, member, joined, ZEROS);
    // A single path is quickly walked again, and what is remembered cannot be collected.
    if (differences > 1) {
      lastOther = other;
      lastJoin = join;
    }
    return join;
  }

  /// Joins by halves, which visits each difference a few times and not once for each clock.
  public VectorClock join(List<VectorClock> others) {
    int half = others.size() / 2;
    if (half == 0) {
      return others.isEmpty() ? this : join(others.getFirst());
    }
    return join(others.subList(0, half)).join(join(others.subList(half, others.size())));
  }
}
