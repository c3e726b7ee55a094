package dev.gridlock.simulator.step;

import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.IntColumn;
import dev.gridlock.simulator.trace.Observation;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.RankState;
import dev.gridlock.simulator.trace.Roster;
import dev.gridlock.simulator.trace.Schedule;
import dev.gridlock.simulator.trace.Signature;
import it.unimi.dsi.fastutil.ints.IntArrayFIFOQueue;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/// The trace of a run while it grows.
public final class Recording {
  public final Roster roster;
  public final Calls calls = new Calls();
  public final List<Communicator> communicators = new ArrayList<>();
  public final Matching matching = new Matching(calls, communicators);
  public final List<Observation> observations = new ArrayList<>();
  public final List<String> gaps = new ArrayList<>();
  public final Choices choices;
  public long now;

  /// The ranks that are in a [Step.Spin], and those that have just been freed from one.
  public final BitSet spinning = new BitSet();

  public final IntArrayFIFOQueue woken = new IntArrayFIFOQueue();

  private final int[] lastCall;

  // Each rank's stream calls and requests that may still be pending, as a list from the newest
  // back. Both hold call numbers plus one.
  private final IntColumn newestQueued = new IntColumn();
  private final IntColumn previousQueued = new IntColumn();

  public Recording(Roster roster, Schedule schedule, Choices.@Nullable Listener listener) {
    this.choices = new Choices(this, schedule, listener);
    this.roster = roster;
    this.lastCall = new int[roster.size()];
    Arrays.fill(lastCall, Calls.NONE);
  }

  /// Makes a call now.
  public int make(int rank, int communicator, int signature, int lane, int site, int peer) {
    int call = add(rank, communicator, signature, lane, site, peer);
    start(call);
    if (lane != Calls.HOST) {
      previousQueued.set(call, newestQueued.get(rank));
      newestQueued.set(rank, call + 1);
    }
    return call;
  }

  public void start(int call) {
    calls.setStart(call, now);
    lastCall[calls.rank(call)] = call;
    choices.file(call);
  }

  /// When the rank's latest call ended, or 0.
  public long lastEnd(int rank) {
    return lastCall[rank] == Calls.NONE ? 0 : calls.end(lastCall[rank]);
  }

  /// Notes that the host waits for a request, whether or not that has completed.
  public void awaited(int request) {
    Choices.Listener listener = choices.listener();
    if (listener != null) {
      listener.awaited(request);
    }
  }

  public void wake(int rank) {
    if (spinning.get(rank)) {
      spinning.clear(rank);
      woken.enqueue(rank);
    }
  }

  public int plan(int rank, int communicator, int signature, int lane, int site, int peer) {
    int call = add(rank, communicator, signature, lane, site, peer);
    calls.setState(call, CallState.PLANNED);
    return call;
  }

  public int add(int rank, int communicator, int signature, int lane, int site, int peer) {
    int call = calls.add(rank, communicator, signature, lane);
    calls.setSite(call, site);
    calls.setPeer(call, peer);
    return call;
  }

  public int signature(Operation operation) {
    return calls.signatures().intern(Signature.of(operation));
  }

  /// The rank's pending stream calls and requests that pass the test, oldest first.
  public IntList pending(int rank, IntPredicate test) {
    IntArrayList found = new IntArrayList();
    int kept = Calls.NONE;
    for (int call = newestQueued.get(rank) - 1;
        call != Calls.NONE;
        call = previousQueued.get(call) - 1) {
      if (calls.state(call) == CallState.PENDING) {
        kept = call;
        if (test.test(call)) {
          found.add(call);
        }
      } else if (kept == Calls.NONE) {
        newestQueued.set(rank, previousQueued.get(call));
      } else {
        previousQueued.set(kept, previousQueued.get(call));
      }
    }
    IntArrays.reverse(found.elements(), 0, found.size());
    return found;
  }

  /// The pending calls on a call's stream, up to and with that call.
  public IntList pendingUpTo(int call) {
    return pending(
        calls.rank(call), other -> other <= call && calls.lane(other) == calls.lane(call));
  }

  /// Blocks the host in the local `call` until the others have completed.
  public Step await(int call, IntList awaited) {
    awaited.forEach(calls::setAwaited);
    return new Step.Await(call, awaited);
  }

  public Step die(int rank, String reason, @Nullable CallSite site) {
    roster.setState(rank, RankState.DEAD);
    observe(Observation.Kind.DEATH, rank, "", reason, site);
    return new Step.Exit(true);
  }

  public void observe(
      Observation.Kind kind, int rank, String name, String value, @Nullable CallSite site) {
    String host =
        roster.host(rank) == Roster.UNKNOWN_HOST ? "" : roster.hosts().get(roster.host(rank));
    observations.add(
        new Observation(
            kind, rank, host, name, value, site, site == null ? null : site.location()));
  }

  /// Writes how each rank stands to `target`: the roster itself, or a copy of it.
  public Roster settleStates(Roster target) {
    for (int rank = 0; rank < roster.size(); rank++) {
      target.setState(rank, roster.state(rank));
      if (roster.state(rank) == RankState.UNKNOWN) {
        int call = lastCall[rank];
        boolean blocked =
            call != Calls.NONE
                && calls.state(call) == CallState.PENDING
                && calls.operation(call) != Operation.COMPUTE
                && calls.operation(call) != Operation.ALLOCATE;
        target.setState(
            rank, blocked || spinning.get(rank) ? RankState.BLOCKED : RankState.RUNNING);
      }
    }
    return target;
  }
}
