package dev.gridlock.runtime.cuda;

import dev.gridlock.simulator.ordering.Handshake;
import dev.gridlock.simulator.trace.Strength;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/// Tries a scenario's signal and wait on the first GPU, between two of its blocks, and counts the
/// reads that miss the word which the signal announced. The kernel is `handshake.cu`.
public final class Stress {
  /// The counts for one placement of the words and the threads.
  ///
  /// @param timedOut readers that gave up polling, and whose reads are not counted
  public record ReadCounts(String placement, long reads, long stale, long timedOut) {}

  /// The counts for one signal and wait.
  public record Result(Handshake handshake, List<ReadCounts> tallies) {
    public long reads() {
      return tallies.stream().mapToLong(ReadCounts::reads).sum();
    }

    public long stale() {
      return tallies.stream().mapToLong(ReadCounts::stale).sum();
    }
  }

  /// As in `Trial`. Stale reads are likeliest when words and flags take different paths.
  private record Arrangement(
      boolean onHost, boolean volatileStore, boolean volatileLoad, boolean eager, int threads) {
    @Override
    public String toString() {
      return "words in %s memory, %s stores, %s loads, blocks of %d%s"
          .formatted(
              onHost ? "pinned host" : "device",
              volatileStore ? "volatile" : "plain",
              volatileLoad ? "volatile" : "plain",
              threads,
              eager ? ", readers first" : "");
    }
  }

  private static final List<Arrangement> ARRANGEMENTS =
      List.of(
          new Arrangement(true, false, false, false, 256),
          new Arrangement(true, true, true, false, 256),
          new Arrangement(true, false, true, false, 128),
          new Arrangement(true, false, false, false, 32),
          new Arrangement(true, false, false, true, 128),
          new Arrangement(true, true, true, true, 256),
          new Arrangement(true, false, true, true, 64),
          new Arrangement(false, false, false, true, 128));

  private static final Duration EACH = Duration.ofMillis(200);
  private static final int WRITERS = 16_384;
  private static final int SPACING = 128;

  /// The trial, then the counts of stale reads, of readers that gave up, and of those that poll.
  private static final int TRIAL_BYTES = 4 * SPACING;

  private final Gpu gpu;
  private final LoadedKernel kernel;
  private final PinnedMemory hostWords;
  private final DeviceBuffer deviceWords;
  private final DeviceBuffer flags;
  private final DeviceBuffer trial;
  private int round;

  private Stress(Gpu gpu, DeviceMemory memory, LoadedKernel kernel, PinnedMemory hostWords) {
    byte[] zeros = new byte[WRITERS * SPACING];
    this.gpu = gpu;
    this.kernel = kernel;
    this.hostWords = hostWords;
    this.deviceWords = memory.allocate(zeros.length);
    this.flags = memory.allocate(zeros.length);
    this.trial = memory.allocate(TRIAL_BYTES);
    hostWords.bytes().put(0, zeros);
    deviceWords.write(0, zeros, zeros.length);
    flags.write(0, zeros, zeros.length);
  }

  /// Takes under two seconds for each different handshake. An interrupt cuts it short.
  public static List<Result> of(List<Handshake> handshakes) {
    if (handshakes.isEmpty()) {
      return List.of();
    }
    Gpu gpu = Driver.gpus().getFirst();
    try (DeviceMemory memory = new DeviceMemory(gpu, 1);
        LoadedKernel kernel = new LoadedKernel(gpu, "handshake");
        PinnedMemory words = new PinnedMemory(gpu, WRITERS * SPACING)) {
      Stress stress = new Stress(gpu, memory, kernel, words);
      Map<List<Integer>, List<ReadCounts>> tried = new HashMap<>();
      return handshakes.stream()
          .map(each -> new Result(each, tried.computeIfAbsent(switches(each), stress::tallies)))
          .toList();
    }
  }

  /// The fields of `Trial` from `fenceBefore` to `acquires`.
  private static List<Integer> switches(Handshake handshake) {
    return List.of(
        handshake.before().order().releases() ? scope(handshake.before()) : 0,
        scope(handshake.signal()),
        scope(handshake.await()),
        handshake.after().order().acquires() ? scope(handshake.after()) : 0,
        handshake.signal().order().releases() ? 1 : 0,
        handshake.await().order().acquires() ? 1 : 0);
  }

  private static int scope(Strength strength) {
    return strength.scope().width() + 1;
  }

  private List<ReadCounts> tallies(List<Integer> switches) {
    return ARRANGEMENTS.stream().map(arrangement -> tally(switches, arrangement)).toList();
  }

  private ReadCounts tally(List<Integer> switches, Arrangement arrangement) {
    int resident = kernel.residentBlocks(arrangement.threads) * Kernel.multiprocessors(gpu);
    int pairs = Math.min(WRITERS / arrangement.threads, resident / 2);
    long reads = 0;
    long stale = 0;
    long timedOut = 0;
    long start = System.nanoTime();
    while (System.nanoTime() - start < EACH.toNanos() && !Thread.currentThread().isInterrupted()) {
      ByteBuffer image = ByteBuffer.allocate(TRIAL_BYTES).order(ByteOrder.LITTLE_ENDIAN);
      describe(switches, arrangement, image);
      trial.write(0, image.array(), TRIAL_BYTES);
      kernel.run(2 * pairs, arrangement.threads, trial);
      trial.read(0, image.array(), TRIAL_BYTES);
      reads += (long) pairs * arrangement.threads;
      stale += image.getInt(SPACING);
      timedOut += image.getInt(2 * SPACING);
    }
    return new ReadCounts(arrangement.toString(), reads - timedOut, stale, timedOut);
  }

  private void describe(List<Integer> switches, Arrangement arrangement, ByteBuffer image) {
    image
        .putLong(arrangement.onHost ? hostWords.address() : deviceWords.address())
        .putLong(flags.address())
        .putLong(trial.address() + SPACING)
        .putInt(++round);
    switches.forEach(image::putInt);
    image
        .putInt(arrangement.volatileStore ? 1 : 0)
        .putInt(arrangement.volatileLoad ? 1 : 0)
        .putInt(arrangement.eager ? 1 : 0);
  }
}
