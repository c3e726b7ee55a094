package dev.gridlock.simulator.ordering;

import static dev.gridlock.simulator.trace.VectorClock.EMPTY;

import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.SignalLine;
import dev.gridlock.simulator.trace.Strength;
import dev.gridlock.simulator.trace.Strength.Reach;
import dev.gridlock.simulator.trace.Trace;
import dev.gridlock.simulator.trace.VectorClock;
import it.unimi.dsi.fastutil.ints.Int2ObjectLinkedOpenHashMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/// The causality order of the PTX memory model, worked out call by call in the order of the trace.
///
/// A release pattern is a release signal, or a signal after a release fence or after a release
/// signal on the same count. An acquire pattern is an acquire wait, or a wait before an acquire
/// fence or before an acquire wait on the same count. The two synchronise if the wait has seen the
/// signal, and the signal, the wait and the outer ends of both patterns each have a scope that
/// holds the other thread. Barriers, launches and the host's own communication synchronise too, and
/// the order is transitive.
///
/// A call is in the trace from when it starts, so what a blocking call brings is taken up at its
/// thread's next call: by then, everything that it waited for has been seen.
final class Causality {
  private static final Reach[] SCOPES = Reach.values();

  private final class ThreadState {
    VectorClock known;

    /// By distance: what its latest release fence published, and what an acquire fence would take.
    final VectorClock[] fenced = nothing();

    final VectorClock[] unacquired = nothing();

    /// What its signals on each line carry, by distance.
    final Map<SignalLine, VectorClock[]> released = new HashMap<>(0);

    /// What its relaxed waits on each line have seen, by distance.
    final Map<SignalLine, VectorClock[]> polled = new HashMap<>(0);

    /// The calls whose effects it has yet to take up.
    final IntArrayList due = new IntArrayList(0);

    final List<JoinedClocks> barriers = new ArrayList<>(0);
    int last;
    int blockBarriers;
    int gridBarriers;

    ThreadState(VectorClock known) {
      this.known = known;
    }

    VectorClock stamp() {
      return known.with(threads.of(last), last + 1);
    }
  }

  /// A rank's own thread, with its running kernel and the calls that it has not waited for.
  private final class HostThread {
    final ThreadState own = new ThreadState(EMPTY);
    final Int2ObjectLinkedOpenHashMap<ThreadState> kernel = new Int2ObjectLinkedOpenHashMap<>(0);
    final Long2ObjectOpenHashMap<JoinedClocks> barriers = new Long2ObjectOpenHashMap<>(0);
    final IntArrayList queued = new IntArrayList(0);
  }

  /// What the members of a barrier or a match bring to it.
  private final class JoinedClocks {
    final boolean acquired;
    private final List<VectorClock> parts = new ArrayList<>(2);

    /// Each member's thread and time. What else they know is mostly one and the same clock.
    private final IntArrayList stamps = new IntArrayList(0);

    JoinedClocks(boolean acquired) {
      this.acquired = acquired;
    }

    void add(VectorClock part) {
      if (parts.isEmpty() || !parts.getLast().equals(part)) {
        parts.add(part);
      }
    }

    /// Adds the strand's [ThreadState#stamp].
    void add(ThreadState state) {
      add(state.known);
      stamps.add(threads.of(state.last));
      stamps.add(state.last + 1);
    }

    VectorClock all() {
      if (parts.size() != 1 || !stamps.isEmpty()) {
        VectorClock all = EMPTY.join(parts).withAll(stamps);
        parts.clear();
        stamps.clear();
        parts.add(all);
      }
      return parts.getFirst();
    }
  }

  private final Trace trace;
  private final Calls calls;
  private final Matching matching;
  private final Threads threads;
  private final SeenSignals seenSignals;
  private final IntFunction<Strength> strengths;

  private final HostThread[] hosts;
  private final Int2ObjectOpenHashMap<JoinedClocks> matches = new Int2ObjectOpenHashMap<>();

  /// For each signal so far, by distance.
  private final VectorClock[][] carried;

  private final Map<SignalLine, VectorClock> carriedSoFar = new HashMap<>();
  private final Map<SeenSignals.SignalBatch, VectorClock> carriedBefore = new HashMap<>();

  /// `strengths` gives each call's order and scope, which need not be its own.
  Causality(Protocol protocol, IntFunction<Strength> strengths) {
    this.trace = protocol.trace();
    this.calls = trace.calls();
    this.matching = protocol.matching();
    this.threads = protocol.threads();
    this.seenSignals = protocol.seenSignals();
    this.strengths = strengths;

    this.carried = new VectorClock[calls.size()][];
    this.hosts = new HostThread[trace.roster().size()];
    Arrays.setAll(hosts, _ -> new HostThread());
  }

  private VectorClock[] nothing() {
    return new VectorClock[] {EMPTY, EMPTY, EMPTY};
  }

  /// Whether `earlier` is ordered before the call that was last passed to [#advance].
  boolean precedes(int earlier, int latest) {
    HostThread host = hosts[calls.rank(latest)];
    ThreadState state = threads.isInKernel(latest) ? host.kernel.get(threads.of(latest)) : host.own;
    return threads.of(earlier) == threads.of(latest)
        || state.known.get(threads.of(earlier)) > earlier;
  }

  /// Takes in the next call that was really made.
  void advance(int call) {
    HostThread host = hosts[calls.rank(call)];
    ThreadState state = state(host, call);
    // Several waits in a row can stand for one, which ends with the last.
    if (calls.operation(call) != Operation.WAIT) {
      takeUp(state);
    }
    state.last = call;
    int tag = calls.signature(call).tag();
    switch (calls.operation(call)) {
      case SIGNAL -> signal(state, call);
      case WAIT_SIGNAL -> state.due.add(call);
      case FENCE -> fence(state, strengths.apply(call));
      case BLOCK_BARRIER -> meet(host, state, call, ++state.blockBarriers);
      case GRID_BARRIER -> gridBarrier(host, state, call);
      case KERNEL -> drain(host, lane -> lane == Calls.STREAM);
      case SYNC -> drain(host, lane -> tag == 0 || lane == tag);
      case WAIT -> {
        if (tag > 0) {
          state.due.add(tag - 1);
        }
      }
      default -> communicate(host, call);
    }
  }

  /// A kernel's threads start with what the host knows, and the host goes on with all that they do.
  private ThreadState state(HostThread host, int call) {
    if (threads.isInKernel(call)) {
      return host.kernel.computeIfAbsent(
          threads.of(call),
          _ -> {
            takeUp(host.own);
            host.own.known = host.kernel.isEmpty() ? host.own.stamp() : host.own.known;
            return new ThreadState(host.own.known);
          });
    }
    if (!host.kernel.isEmpty()) {
      JoinedClocks end = new JoinedClocks(true);
      for (ThreadState state : host.kernel.values()) {
        takeUp(state);
        end.add(state);
      }
      host.own.known = end.all();
      host.kernel.clear();
      host.barriers.clear();
    }
    return host.own;
  }

  private void takeUp(ThreadState state) {
    for (JoinedClocks barrier : state.barriers) {
      receive(state, barrier.all(), Reach.GPU, barrier.acquired);
    }
    state.barriers.clear();
    for (int i = 0; i < state.due.size(); i++) {
      int call = state.due.getInt(i);
      if (calls.operation(call) == Operation.WAIT_SIGNAL) {
        observe(state, call);
      } else if (takes(call) && matches.containsKey(matching.matchOf(call))) {
        state.known = state.known.join(matches.get(matching.matchOf(call)).all());
      }
    }
    state.due.clear();
  }

  private void receive(ThreadState state, VectorClock clock, Reach distance, boolean acquired) {
    if (acquired) {
      state.known = state.known.join(clock);
    } else {
      state.unacquired[distance.width()] = state.unacquired[distance.width()].join(clock);
    }
  }

  private void signal(ThreadState state, int call) {
    Strength strength = strengths.apply(call);
    SeenSignals.SignalBatch batch = seenSignals.batch(call);
    VectorClock[] released = state.released.computeIfAbsent(batch.line, _ -> nothing());
    VectorClock now = strength.order().releases() ? state.stamp() : EMPTY;
    VectorClock[] carries = nothing();
    for (int scope = 0; scope <= strength.scope().width(); scope++) {
      if (strength.order().releases()) {
        released[scope] = now;
      }
      carries[scope] =
          strength.order().releases() ? now : released[scope].join(state.fenced[scope]);
    }
    carried[call] = carries;
    VectorClock before = carriedSoFar.getOrDefault(batch.line, EMPTY);
    carriedBefore.putIfAbsent(batch, before);
    carriedSoFar.put(batch.line, before.join(carries[distance(batch.line).width()]));
  }

  private static Reach distance(SignalLine line) {
    return line.from() == line.to() ? Reach.GPU : Reach.SYSTEM;
  }

  private void observe(ThreadState state, int wait) {
    Strength strength = strengths.apply(wait);
    SignalLine line = SignalLine.of(calls, wait);
    if (state.polled.containsKey(line)) {
      acquire(state, state.polled.get(line), strength);
    }
    BiConsumer<VectorClock, Reach> see =
        (clock, distance) -> {
          if (strength.scope().covers(distance)) {
            receive(state, clock, distance, strength.order().acquires());
            if (!strength.order().acquires()) {
              VectorClock[] polled = state.polled.computeIfAbsent(line, _ -> nothing());
              polled[distance.width()] = polled[distance.width()].join(clock);
            }
          }
        };
    SeenSignals.SignalBatch batch = seenSignals.ending(wait);
    if (batch != null) {
      see.accept(carriedBefore.getOrDefault(batch, EMPTY), distance(batch.line));
    }
    seenSignals.forEachSeen(
        wait,
        signal -> {
          Reach distance = threads.distance(signal, wait);
          see.accept(carried[signal] == null ? EMPTY : carried[signal][distance.width()], distance);
        });
  }

  private void acquire(ThreadState state, VectorClock[] seen, Strength strength) {
    for (Reach distance : SCOPES) {
      if (strength.order().acquires() && strength.scope().covers(distance)) {
        state.known = state.known.join(seen[distance.width()]);
        seen[distance.width()] = EMPTY;
      }
    }
  }

  private void fence(ThreadState state, Strength strength) {
    acquire(state, state.unacquired, strength);
    if (strength.order().releases()) {
      Arrays.fill(state.fenced, 0, strength.scope().width() + 1, state.stamp());
    }
  }

  /// A barrier of the call's block. Grid barriers are numbered downwards.
  private void meet(HostThread host, ThreadState state, int call, int number) {
    gather(host, state, threads.access(call).block(), number, true).add(state);
  }

  /// A barrier in each block, around a count at GPU scope that every thread raises and waits for.
  private void gridBarrier(HostThread host, ThreadState state, int call) {
    int number = ++state.gridBarriers;
    meet(host, state, call, -number);
    boolean ordered = strengths.apply(call).order().releases();

    // Threads may come to one barrier with different orders, so there is a gathering for each.
    for (boolean acquired : new boolean[] {true, false}) {
      JoinedClocks joined =
          gather(host, acquired == ordered ? state : null, acquired ? -1 : -2, number, acquired);
      if (ordered) {
        joined.add(state);
      } else {
        joined.add(state.fenced[Reach.GPU.width()]);
      }
    }
  }

  private JoinedClocks gather(
      HostThread host, @Nullable ThreadState taker, int block, int number, boolean acquired) {
    JoinedClocks joined =
        host.barriers.computeIfAbsent(
            (long) block << 32 | Integer.toUnsignedLong(number), _ -> new JoinedClocks(acquired));
    if (taker != null) {
      taker.barriers.add(joined);
    }
    return joined;
  }

  private void communicate(HostThread host, int call) {
    int match = matching.matchOf(call);
    if (match == Matching.NONE) {
      return;
    }
    if (gives(call)) {
      matches.computeIfAbsent(match, _ -> new JoinedClocks(true)).add(host.own);
    }
    if (calls.lane(call) == Calls.HOST) {
      host.own.due.add(call);
    } else if (calls.lane(call) >= Calls.STREAM) {
      host.queued.add(call);
    }
  }

  private void drain(HostThread host, IntPredicate lanes) {
    host.queued.removeIf(call -> lanes.test(calls.lane(call)) && host.own.due.add(call));
  }

  /// Order goes only the way that data does: a send or a broadcast's root may return at once.
  private boolean gives(int call) {
    Operation operation = calls.operation(call);
    return operation != Operation.RECV && (operation != Operation.BROADCAST || isRoot(call));
  }

  private boolean takes(int call) {
    Operation operation = calls.operation(call);
    return operation != Operation.SEND && (operation != Operation.REDUCE || isRoot(call));
  }

  private boolean isRoot(int call) {
    return trace.communicatorOf(call).members().indexOf(calls.rank(call))
        == calls.signature(call).root();
  }
}
