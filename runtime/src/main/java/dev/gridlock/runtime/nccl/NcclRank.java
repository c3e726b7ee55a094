package dev.gridlock.runtime.nccl;

import static java.util.Objects.requireNonNull;

import dev.gridlock.runtime.cuda.DeviceBuffer;
import dev.gridlock.runtime.cuda.DeviceMemory;
import dev.gridlock.runtime.cuda.DeviceStream;
import dev.gridlock.runtime.cuda.Gpu;
import dev.gridlock.runtime.data.Buffer;
import dev.gridlock.runtime.data.DataCheck;
import dev.gridlock.runtime.data.Payload;
import dev.gridlock.runtime.data.RankCall;
import dev.gridlock.runtime.work.CallResult;
import dev.gridlock.runtime.work.RankCommand;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// One rank on real NCCL. One thread performs its commands, and another watches its streams.
///
/// Any driver call here can block behind a hung kernel, so none of this counts as being busy.
/// [#steps] shows progress instead.
public final class NcclRank {
  /// The host runs ahead until its queued calls hold this much memory.
  private static final long RUN_AHEAD_BYTES = 1L << 30;

  /// If they then do not complete, they may depend on a later call, so it continues anyway.
  private static final Duration RUN_AHEAD_PAUSE = Duration.ofMillis(500);

  private record Queued(
      List<Payload> calls, DeviceStream.Event start, DeviceStream.Event end, int rounds) {}

  private final Gpu gpu;
  private final Nccl nccl;
  private final DeviceMemory memory;
  private final Map<Integer, Long> communicators = new HashMap<>();
  private final Map<Integer, DeviceStream> streams = new HashMap<>();
  private final Map<Integer, Queue<Queued>> queues = new ConcurrentHashMap<>();
  private final AtomicLong queuedBytes = new AtomicLong();
  private final AtomicLong steps = new AtomicLong();

  /// @param sharers how many ranks use this GPU
  public NcclRank(Gpu gpu, int sharers, @Nullable Path library) {
    this.gpu = gpu;
    this.nccl = new Nccl(NcclLibrary.load(library));
    this.memory = new DeviceMemory(gpu, 1.0 / sharers);
  }

  public String version() {
    return nccl.version();
  }

  /// Rises while buffers are filled and checked.
  public long steps() {
    return steps.get();
  }

  /// Blocks where NCCL does.
  ///
  /// @return the id for [RankCommand.MakeId], else nothing
  /// @throws NcclException if NCCL returns an error
  public String perform(RankCommand command) throws InterruptedException {
    gpu.select();
    switch (command) {
      case RankCommand.MakeId _ -> {
        return HexFormat.of().formatHex(nccl.uniqueId());
      }
      case RankCommand.Init init ->
          communicators.put(
              init.communicator(),
              nccl.initRank(HexFormat.of().parseHex(init.id()), init.size(), init.position()));
      case RankCommand.Split split ->
          communicators.put(
              split.communicator(),
              nccl.split(handle(split.parent()), split.color(), split.position()));
      case RankCommand.Destroy destroy ->
          nccl.call("ncclCommDestroy", handle(destroy.communicator()));
      case RankCommand.Launch launch -> launch(launch);
    }
    return "";
  }

  private long handle(int key) {
    return requireNonNull(communicators.get(key));
  }

  private void launch(RankCommand.Launch launch) throws InterruptedException {
    makeRoom();
    DeviceStream stream = streams.computeIfAbsent(launch.lane(), _ -> new DeviceStream(gpu));
    List<Payload> payloads = new ArrayList<>();
    List<NcclCall> calls = new ArrayList<>();
    for (int i = 0; i < launch.rankCalls().size(); i++) {
      RankCommand.Route route = launch.routes().get(i);
      RankCall rankCall = NcclCall.expressible(launch.rankCalls().get(i), route);
      Payload payload =
          new Payload(rankCall, bytes -> new Counted(memory.allocate(bytes), steps)).fill();
      queuedBytes.addAndGet(rankCall.inputBytes() + rankCall.outputBytes());
      payloads.add(payload);
      calls.add(
          new NcclCall(
              rankCall,
              address(payload.input()),
              address(payload.output()),
              handle(route.communicator()),
              route.peers(),
              stream.address()));
    }
    issue(calls, launch.untimedRounds());
    DeviceStream.Event start = stream.recordEvent();
    issue(calls, launch.timedRounds());
    queues
        .computeIfAbsent(launch.lane(), _ -> new ConcurrentLinkedQueue<>())
        .add(new Queued(payloads, start, stream.recordEvent(), launch.timedRounds()));
  }

  private void makeRoom() throws InterruptedException {
    long deadline = System.nanoTime() + RUN_AHEAD_PAUSE.toNanos();
    while (queuedBytes.get() > RUN_AHEAD_BYTES && System.nanoTime() - deadline < 0) {
      Thread.sleep(1);
    }
    if (queues.values().stream().allMatch(Queue::isEmpty)) {
      memory.trim();
    }
  }

  private void issue(List<NcclCall> calls, int rounds) {
    for (int round = 0; round < rounds; round++) {
      nccl.call("ncclGroupStart");
      calls.forEach(call -> call.issue(nccl));
      nccl.call("ncclGroupEnd");
    }
  }

  /// Checks and reports the launches that have completed since the last time.
  public void poll(Consumer<CallResult> results) throws InterruptedException {
    for (Queue<Queued> queue : queues.values()) {
      while (!queue.isEmpty() && queue.element().end().isReached()) {
        Queued launch = queue.remove();
        long nanos = launch.end().nanosSince(launch.start());
        launch.start().close();
        launch.end().close();
        for (Payload call : launch.calls()) {
          DataCheck check = call.check();
          call.close();
          queuedBytes.addAndGet(-call.rankCall().inputBytes() - call.rankCall().outputBytes());
          results.accept(new CallResult(call.rankCall().call(), check, launch.rounds(), nanos));
        }
      }
    }
  }

  private static long address(Buffer buffer) {
    return ((Counted) buffer).memory().address();
  }

  private record Counted(DeviceBuffer memory, AtomicLong steps) implements Buffer {
    @Override
    public void write(long offset, byte[] from, int length) {
      memory.write(offset, from, length);
      steps.incrementAndGet();
    }

    @Override
    public void read(long offset, byte[] to, int length) {
      memory.read(offset, to, length);
      steps.incrementAndGet();
    }

    @Override
    public void close() {
      memory.close();
    }
  }
}
