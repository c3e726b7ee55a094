package dev.gridlock.diagnostics.capture;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gridlock.simulator.layout.Grid;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.stream.LongStream;

/// The start of a capture file. Times are nanoseconds on the clock of the process's host.
///
/// @param rank in `MPI_COMM_WORLD` or from `RANK`, else negative
/// @param alive the last heartbeat
/// @param active when a call last began or ended
/// @param polled when a test or a probe last found nothing
/// @param calls how many were made, those that the ring has lost included
/// @param inside how many threads are in a call
/// @param gpuError the first CUDA error after which its GPU ran nothing more, or 0
public record CaptureHeader(
    int flags,
    int pid,
    int rank,
    int size,
    int exitStatus,
    int factsSize,
    int factsUsed,
    int tallySlots,
    int ringSlots,
    long timeout,
    long started,
    long alive,
    long active,
    long polled,
    long calls,
    int inside,
    int gpuError,
    String host) {
  /// A heartbeat this much older than one on another host has stopped. Between hosts, clocks differ
  /// and a shared folder lags.
  public static final long SILENCE_ACROSS_HOSTS = 60_000_000_000L;

  static final int BYTES = 256;
  static final String MAGIC = "GRIDLOCK TAPE\n";
  private static final int VERSION = 2;
  private static final int HOST_AT = 112;
  private static final int MAX_PART = 1 << 26;

  /// How long after its last poll a rank still counts as polling.
  private static final long POLL_NANOS = 1_000_000_000L;

  /// What a capture file says about its process as a whole.
  public enum Trait {
    USES_MPI(1),
    EXITED(2),
    THREADED(4),
    UNKNOWN_MPI(8),
    TALLIES_FULL(16),
    RING_FULL(32),
    MPI_FAILED(64),
    ISOLATED(128),
    /// NCCL calls went into a CUDA graph whose launches could not be seen.
    UNSEEN_REPLAYS(256);

    private final int bit;

    Trait(int bit) {
      this.bit = bit;
    }
  }

  static CaptureHeader read(InputStream in) throws IOException {
    ByteBuffer bytes = CaptureFile.section(in, BYTES).position(16);
    int version = bytes.getInt();
    if (version < 1 || version > VERSION) {
      throw new IOException(
          version > VERSION ? "a newer Gridlock wrote it; upgrade to read it" : "it is damaged");
    }
    CaptureHeader header =
        new CaptureHeader(
            bytes.getInt(),
            bytes.getInt(),
            bytes.getInt(),
            bytes.getInt(),
            bytes.getInt(),
            bytes.getInt(),
            bytes.getInt(),
            bytes.getInt(),
            bytes.getInt(),
            bytes.getLong(),
            bytes.getLong(),
            bytes.getLong(),
            bytes.getLong(),
            bytes.getLong(),
            bytes.getLong(),
            bytes.getInt(),
            bytes.getInt(),
            UTF_8.decode(bytes.position(HOST_AT)).toString().replaceFirst("(?s)\0.*", ""));
    if (header.rank >= Grid.MAX_RANKS
        || header.size > Grid.MAX_RANKS
        || header.factsUsed > header.factsSize
        || LongStream.of(
                header.factsUsed,
                header.factsSize,
                (long) header.tallySlots * CaptureFile.TALLY_BYTES,
                (long) header.ringSlots * CapturedCall.BYTES)
            .anyMatch(part -> part < 0 || part > MAX_PART)) {
      throw new IOException("it is damaged");
    }
    return header;
  }

  public boolean has(Trait trait) {
    return (flags & trait.bit) != 0;
  }

  /// Completes "Rank 3 ..." if its GPU runs nothing more for it, whatever its host goes on to do.
  public Optional<String> gpuFailure() {
    String reason =
        switch (gpuError) {
          case 214 -> "an uncorrectable error in its GPU's memory";
          case 220 -> "an uncorrectable NVLink error";
          case 700 -> "an illegal memory access in a kernel";
          case 702 -> "a kernel's time limit";
          case 710 -> "a device-side assertion";
          default -> "a fault in a kernel";
        };
    return gpuError == 0
        ? Optional.empty()
        : Optional.of("was stopped by " + reason + " (CUDA error " + gpuError + ")");
  }

  /// For how long no call has begun or ended.
  public long quiet() {
    return alive - active;
  }

  /// Whether it is in a call, or polls.
  public boolean isWaiting() {
    return !has(Trait.EXITED) && (inside > 0 || isPolling());
  }

  public boolean isPolling() {
    return polled > 0 && alive - polled < POLL_NANOS;
  }
}
