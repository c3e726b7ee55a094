package dev.gridlock.runtime.cuda;

import dev.gridlock.runtime.data.Buffer;
import dev.gridlock.runtime.data.Payload;
import dev.gridlock.runtime.work.Mailbox;
import dev.gridlock.runtime.work.RunThreads;
import dev.gridlock.runtime.work.Transport;
import dev.gridlock.simulator.InputException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import jcuda.driver.CUdevice_attribute;

/// Matches calls and moves their data on the GPU. One thread keeps the kernel running for as long
/// as any stream waits.
///
/// The ranks' buffers are spread over the GPUs that the first one can reach. The kernel runs on
/// that first one.
public final class CudaTransport implements Transport, AutoCloseable {
  private record Launch(List<Payload> calls, int rounds, Mailbox<Payload> mailbox) {}

  private final RunThreads threads;
  private final int ranks;
  private final Gpu gpu;
  private final List<DeviceMemory> memories = new ArrayList<>();
  private final Kernel kernel;

  // Guarded by this.
  private final List<Launch> arrivals = new ArrayList<>();
  private boolean idle;

  // Only the kernel's thread uses these.
  private final Map<Integer, DeviceOperation> matches = new LinkedHashMap<>();
  private final List<List<DeviceOperation>> streams = new ArrayList<>();

  /// Why this machine cannot run that many ranks.
  public static Optional<String> refusal(int ranks) {
    return Driver.gpus().isEmpty()
        ? Optional.of(Driver.problem())
        : Kernel.refusal(Driver.gpus().getFirst(), ranks);
  }

  /// Close the [RunThreads] first, which ends the kernel.
  public CudaTransport(RunThreads threads, int ranks) {
    this.threads = threads;
    this.ranks = ranks;
    gpu = Driver.gpus().getFirst();
    try {
      memories.add(new DeviceMemory(gpu, 1));
      Driver.gpus().stream().skip(1).filter(gpu::canReach).limit(ranks - 1L).forEach(this::addPeer);
      kernel = new Kernel(gpu);
    } catch (RuntimeException e) {
      memories.forEach(DeviceMemory::close);
      throw e;
    }
    threads.startNative("gridlock-kernel", this::keepRunning);
  }

  private void addPeer(Gpu peer) {
    memories.add(new DeviceMemory(peer, 1));
    if (!gpu.connect(peer)) {
      memories.removeLast().close();
    }
  }

  public int gpus() {
    return memories.size();
  }

  @Override
  public Buffer allocate(int rank, long bytes) {
    DeviceMemory memory = memories.get(rank * memories.size() / ranks);
    memory.trim();
    return memory.allocate(bytes);
  }

  @Override
  public void exchange(List<Payload> calls, int rounds, Receiver receiver)
      throws InterruptedException, IOException {
    Mailbox<Payload> mailbox = new Mailbox<>(threads);
    synchronized (this) {
      arrivals.add(new Launch(calls, rounds, mailbox));
      kernel.ring(true);
      setIdle(false);
      notifyAll();
    }
    Transport.collect(calls, mailbox, receiver);
  }

  private void keepRunning() throws InterruptedException {
    while (!Thread.interrupted()) {
      for (Launch launch : takeArrivals()) {
        admit(launch);
      }
      List<DeviceOperation> advanced = runKernel();
      advanced.stream().filter(DeviceOperation::isOver).forEach(this::releaseMembers);
      streams.forEach(stream -> stream.removeIf(DeviceOperation::isOver));
      streams.removeIf(List::isEmpty);
      if (advanced.isEmpty()) {
        // No stream advanced in a whole time slice. The kernel keeps spinning, but counts as idle.
        synchronized (this) {
          setIdle(arrivals.isEmpty());
        }
      }
    }
  }

  private synchronized List<Launch> takeArrivals() throws InterruptedException {
    while (arrivals.isEmpty() && streams.isEmpty()) {
      setIdle(true);
      wait();
    }
    List<Launch> taken = List.copyOf(arrivals);
    arrivals.clear();
    kernel.ring(false);
    return taken;
  }

  private void setIdle(boolean now) {
    if (now && !idle) {
      threads.end();
    } else if (!now && idle) {
      threads.begin();
    }
    idle = now;
  }

  private void admit(Launch launch) throws InterruptedException {
    List<DeviceOperation> stream = new ArrayList<>();
    for (Payload call : launch.calls()) {
      DeviceOperation match =
          matches.computeIfAbsent(
              call.rankCall().match(), _ -> new DeviceOperation(call.rankCall(), launch.rounds()));
      match.members.join(call, launch.mailbox());
      if (match.members.isReady()) {
        match.tiling =
            new Tiling(
                match.members.plan(),
                gpu.attribute(CUdevice_attribute.CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE));
      }
      stream.add(match);
    }
    streams.add(stream);
  }

  private List<DeviceOperation> runKernel() {
    Optional<String> refusal = Kernel.refusal(gpu, streams.size());
    if (refusal.isPresent()) {
      throw new InputException(refusal.get() + "; use --backend host");
    }
    ControlBlock controlBlock = new ControlBlock(List.copyOf(matches.values()), streams);
    try (DeviceBuffer buffer =
        memories.getFirst().allocate(Long.highestOneBit(controlBlock.bytes()) * 2)) {
      buffer.write(
          0, controlBlock.image(buffer.address(), kernel.doorbellAddress()), controlBlock.bytes());
      kernel.run(buffer);
      return controlBlock.readProgress(buffer);
    }
  }

  private void releaseMembers(DeviceOperation match) {
    matches.remove(match.number);
    match.members.releaseMembers();
  }

  @Override
  public void close() {
    try {
      kernel.close();
    } finally {
      memories.forEach(DeviceMemory::close);
    }
  }
}
