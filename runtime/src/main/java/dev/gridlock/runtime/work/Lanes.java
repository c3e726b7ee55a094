package dev.gridlock.runtime.work;

import static java.util.Objects.requireNonNull;

import dev.gridlock.runtime.data.Check;
import dev.gridlock.runtime.data.Part;
import dev.gridlock.runtime.data.Payload;
import dev.gridlock.simulator.trace.Calls;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// One rank's launches under way: it fills their buffers, has them exchanged and checks what came.
///
/// A launch takes memory only from when its stream reaches it, so the host can run far ahead.
public final class Lanes {
  private final int rank;
  private final Activity activity;
  private final Transport host;
  private final Transport device;
  private final Consumer<Outcome> outcomes;

  /// For each stream that is running, the launches behind the current one.
  private final Map<Integer, Deque<Order.Launch>> queued = new HashMap<>();

  public Lanes(
      int rank, Activity activity, Transport host, Transport device, Consumer<Outcome> outcomes) {
    this.rank = rank;
    this.activity = activity;
    this.host = host;
    this.device = device;
    this.outcomes = outcomes;
  }

  /// Returns at once.
  public synchronized void add(Order.Launch launch) {
    Deque<Order.Launch> stream = queued.get(launch.lane());
    if (launch.lane() < Calls.STREAM) {
      activity.start(() -> run(launch));
    } else if (stream != null) {
      stream.add(launch);
    } else {
      queued.put(launch.lane(), new ArrayDeque<>());
      activity.start(() -> runStream(launch));
    }
  }

  private void runStream(Order.Launch first) throws InterruptedException, IOException {
    for (Order.Launch launch = first; launch != null; launch = next(first.lane())) {
      run(launch);
    }
  }

  private synchronized Order.@Nullable Launch next(int lane) {
    Order.Launch next = requireNonNull(queued.get(lane)).poll();
    if (next == null) {
      queued.remove(lane);
    }
    return next;
  }

  private void run(Order.Launch launch) throws InterruptedException, IOException {
    Transport transport = launch.onDevice() ? device : host;
    List<Payload> calls = new ArrayList<>();
    for (Part part : launch.parts()) {
      calls.add(new Payload(part, bytes -> transport.allocate(rank, bytes)).fill());
    }
    if (launch.timedRounds() == 0) {
      transport.exchange(calls, 1, call -> finish(call, 0, 0));
      return;
    }
    transport.exchange(calls, launch.untimedRounds(), _ -> {});
    long start = System.nanoTime();
    transport.exchange(calls, launch.timedRounds(), _ -> {});
    long nanos = System.nanoTime() - start;
    // One more match keeps this rank's check from slowing those whose clock still runs.
    transport.exchange(calls, 1, call -> finish(call, launch.timedRounds(), nanos));
  }

  private void finish(Payload call, int rounds, long nanos) throws InterruptedException {
    Check check = call.check();
    call.close();
    outcomes.accept(new Outcome(call.part().call(), check, rounds, nanos));
  }
}
