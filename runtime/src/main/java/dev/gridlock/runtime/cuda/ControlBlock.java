package dev.gridlock.runtime.cuda;

import static java.util.Objects.requireNonNull;

import dev.gridlock.runtime.data.Elements;
import dev.gridlock.runtime.data.TransferPlan;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/// The structures of `control_block.cuh` for one run of the kernel, in one block of memory.
///
/// The GPU keeps nothing between runs. Streams that are still waiting simply arrive again.
final class ControlBlock {
  /// Only after a whole slice without progress does the run count as idle, so it is short.
  private static final Duration SLICE = Duration.ofMillis(20);

  /// A benchmark should seldom pay for a new launch.
  private static final Duration BENCHMARK_SLICE = Duration.ofMillis(500);

  private static final int HEADER_BYTES = 48;
  private static final int MATCH_BYTES = 40;
  private static final int COMPLETED_OFFSET = 36;
  private static final int STREAM_BYTES = 24;
  private static final int TRANSFER_BYTES = 40;
  private static final int JOB_BYTES = 16;

  /// Keeps the words that many blocks poll in cache lines of their own.
  private static final int SPACING = 128;

  private final List<DeviceOperation> matches;
  private final List<List<DeviceOperation>> streams;
  private final Map<DeviceOperation, Integer> positions = new HashMap<>();
  private final int bytes;

  /// @param streams for each stream, the matches of the launch at its head
  ControlBlock(List<DeviceOperation> matches, List<List<DeviceOperation>> streams) {
    this.matches = matches;
    this.streams = streams;
    matches.forEach(match -> positions.put(match, SPACING + positions.size() * MATCH_BYTES));
    long size = matchesEnd() + 2L * SPACING + JOB_BYTES;
    for (List<DeviceOperation> stream : streams) {
      size += STREAM_BYTES + (long) Long.BYTES * stream.size();
    }
    for (DeviceOperation match : matches) {
      if (match.tiling != null) {
        size += (long) JOB_BYTES * (match.rounds - match.completed);
        for (Tiling.Span span : match.tiling.spans()) {
          size += TRANSFER_BYTES + (long) Long.BYTES * span.transfer().offsets().size();
        }
      }
    }
    bytes = Math.toIntExact(size);
  }

  int bytes() {
    return bytes;
  }

  private int matchesEnd() {
    return SPACING + matches.size() * MATCH_BYTES;
  }

  /// The bytes to copy to the GPU at `base`. The jobs come last, all zero.
  byte[] image(long base, long doorbell) {
    ByteBuffer out = ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
    out.position(matchesEnd() + SPACING);
    for (DeviceOperation match : matches) {
      writeMatch(out, base, match);
    }
    int streamTable = writeStreams(out, base);
    boolean repeats = matches.stream().anyMatch(match -> match.tiling != null && match.rounds > 1);
    out.slice(0, HEADER_BYTES)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putLong(base + streamTable)
        .putLong(base + out.position() + SPACING)
        .putLong(doorbell)
        .putLong((repeats ? BENCHMARK_SLICE : SLICE).toNanos())
        .putInt(streams.size())
        .putInt(streams.size());
    return out.array();
  }

  private void writeMatch(ByteBuffer out, long base, DeviceOperation match) {
    ByteBuffer entry = out.slice(position(match), MATCH_BYTES).order(ByteOrder.LITTLE_ENDIAN);
    Tiling tiling = match.tiling;
    if (tiling == null) {
      // Members are missing or disagree. Those present wait for an arrival count that is never
      // reached.
      entry.position(24).putInt(Integer.MAX_VALUE).putInt(match.rounds);
      return;
    }
    entry
        .putLong(base + writeSpans(out, base, tiling.spans()))
        .putInt(tiling.spans().size())
        .putInt(tiling.tiles())
        .putInt(Elements.code(tiling.plan().type()))
        .putInt(tiling.plan().reduction().code())
        .putInt(match.quorum)
        .putInt(match.rounds)
        .putInt(match.quorum * match.completed)
        .putInt(match.completed);
  }

  private static int writeSpans(ByteBuffer out, long base, List<Tiling.Span> spans) {
    int table = out.position();
    long buffers = base + table + (long) spans.size() * TRANSFER_BYTES;
    for (Tiling.Span span : spans) {
      int sources = span.transfer().sources().size();
      int destinations = span.transfer().destinations().size();
      out.putLong(span.transfer().bytes()).putLong(buffers).putInt(sources).putInt(destinations);
      out.putInt(span.firstTile()).putInt(span.tileBytes()).putInt(span.width()).putInt(0);
      buffers += (long) Long.BYTES * (sources + destinations);
    }
    for (Tiling.Span span : spans) {
      for (TransferPlan.BufferOffset at : span.transfer().offsets()) {
        out.putLong(((DeviceBuffer) at.buffer()).address() + at.offset());
      }
    }
    return table;
  }

  private int writeStreams(ByteBuffer out, long base) {
    int table = out.position();
    long list = base + table + (long) streams.size() * STREAM_BYTES;
    for (List<DeviceOperation> stream : streams) {
      int completed = stream.stream().mapToInt(match -> match.completed).min().orElseThrow();
      out.putLong(list)
          .putInt(stream.size())
          .putInt(completed + 1)
          .putInt(stream.getFirst().rounds)
          .putInt(0);
      list += (long) Long.BYTES * stream.size();
    }
    streams.forEach(stream -> stream.forEach(match -> out.putLong(base + position(match))));
    return table;
  }

  private int position(DeviceOperation match) {
    return requireNonNull(positions.get(match));
  }

  /// Reads back how far the kernel got, and returns the matches that advanced.
  List<DeviceOperation> readProgress(DeviceBuffer buffer) {
    ByteBuffer in = ByteBuffer.allocate(matchesEnd()).order(ByteOrder.LITTLE_ENDIAN);
    buffer.read(0, in.array(), in.capacity());
    List<DeviceOperation> advanced = new ArrayList<>();
    for (DeviceOperation match : matches) {
      int completed = in.getInt(position(match) + COMPLETED_OFFSET);
      if (completed > match.completed) {
        match.completed = completed;
        advanced.add(match);
      }
    }
    return advanced;
  }
}
