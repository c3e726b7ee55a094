package dev.gridlock.runtime.work;

import static java.util.Objects.requireNonNull;

import dev.gridlock.runtime.data.DataCheck;
import dev.gridlock.runtime.data.Payload;
import dev.gridlock.runtime.data.RankCall;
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
public final class LaunchQueues {
  private final int rank;
  private final RunThreads threads;
  private final Transport host;
  private final Transport device;
  private final Consumer<CallResult> results;

  /// For each stream that is running, the launches behind the current one.
  private final Map<Integer, Deque<RankCommand.Launch>> queued = new HashMap<>();

  public LaunchQueues(
      int rank,
      RunThreads threads,
      Transport host,
      Transport device,
      Consumer<CallResult> results) {
    this.rank = rank;
    this.threads = threads;
    this.host = host;
    this.device = device;
    this.results = results;
  }

  /// Returns at once.
  public synchronized void add(RankCommand.Launch launch) {
    Deque<RankCommand.Launch> stream = queued.get(launch.lane());
    if (launch.lane() < Calls.STREAM) {
      threads.start(() -> run(launch));
    } else if (stream != null) {
      stream.add(launch);
    } else {
      queued.put(launch.lane(), new ArrayDeque<>());
      threads.start(() -> runStream(launch));
    }
  }

  private void runStream(RankCommand.Launch first) throws InterruptedException, IOException {
    for (RankCommand.Launch launch = first; launch != null; launch = next(first.lane())) {
      run(launch);
    }
  }

  private synchronized RankCommand.@Nullable Launch next(int lane) {
    RankCommand.Launch next = requireNonNull(queued.get(lane)).poll();
    if (next == null) {
      queued.remove(lane);
    }
    return next;
  }

  private void run(RankCommand.Launch launch) throws InterruptedException, IOException {
    Transport transport = launch.onDevice() ? device : host;
    List<Payload> calls = new ArrayList<>();
    for (RankCall rankCall : launch.rankCalls()) {
      calls.add(new Payload(rankCall, bytes -> transport.allocate(rank, bytes)).fill());
    }
    if (launch.timedRounds() == 0) {
      transport.exchange(calls, 1, call -> finish(call, 0, 0));
      return;
    }
    transport.exchange(calls, launch.untimedRounds(), _ -> {});
    long start = System.nanoTime();
    transport.exchange(calls, launch.timedRounds(), _ -> {});
    long nanos = System.nanoTime() - start;
    // An untimed last round keeps this rank's data check from slowing ranks that are still timing.
    transport.exchange(calls, 1, call -> finish(call, launch.timedRounds(), nanos));
  }

  private void finish(Payload call, int rounds, long nanos) throws InterruptedException {
    DataCheck check = call.check();
    call.close();
    results.accept(new CallResult(call.rankCall().call(), check, rounds, nanos));
  }
}
