package dev.gridlock.diagnostics.log;

import dev.gridlock.diagnostics.input.Cues;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.FutureTask;
import java.util.function.IntConsumer;

/// A run of whole lines, with all that can be known of each without the lines before it: the call
/// that it records, or else the cues that it holds. Blocks are scanned on all cores, and read in
/// order.
final class Block {
  private static final int FIRST_SIZE = 1 << 15;
  private static final int SIZE = 1 << 19;

  /// A longer line is handed over in parts.
  private static final int MAX_LINE = 1 << 24;

  private static final int AHEAD = 6;

  // The columns of a line's row, which the call's fields follow.
  private static final int FROM = 0;
  private static final int TO = 1;
  private static final int NUMBER = 2;
  private static final int OWNERS = 3;
  private static final int CALL = 4;
  private static final int WIDTH = CALL + CallParser.FIELDS;
  private static final int IS_CALL = -1;

  /// Takes each line in turn.
  interface Reader {
    /// A line that records a call, whose fields start at `fields[at]`.
    void call(byte[] bytes, int from, int to, int number, long[] fields, int at);

    /// Any other line, with a bit for each owner of a cue in it.
    void line(byte[] bytes, int from, int to, int number, int owners);
  }

  private byte[] bytes;
  private int filled;
  private int end;
  private long[] rows = new long[64 * WIDTH];
  private int size;
  private int feeds;
  private int owners;

  private Block(int capacity) {
    bytes = new byte[capacity];
  }

  /// Gives `reader` every line, even if the content then turns out to be cut short.
  static void readAll(InputStream content, Cues cues, Reader reader) throws IOException {
    ArrayDeque<FutureTask<Block>> ahead = new ArrayDeque<>();
    Block next = new Block(FIRST_SIZE);
    int lines = 0;
    try {
      while (next.fill(content)) {
        Block full = next;
        if (ahead.size() < AHEAD) {
          next = new Block(SIZE);
        } else {
          next = scanned(ahead);
          lines = next.read(lines, reader);
        }
        next.takeRestOf(full);
        FutureTask<Block> scan = new FutureTask<>(() -> full.scan(cues));
        ahead.add(scan);
        ForkJoinPool.commonPool().execute(scan);
      }
    } finally {
      while (!ahead.isEmpty()) {
        lines = scanned(ahead).read(lines, reader);
      }
      next.end = next.filled;
      next.scan(cues).read(lines, reader);
    }
  }

  /// Gives `reader` the blocks that hold these lines, whose numbers rise. In the others, lines are
  /// only counted.
  static void readSome(InputStream content, int[] wanted, Reader reader) throws IOException {
    Cues none = new Cues(List.of());
    Block block = new Block(FIRST_SIZE);
    Block spare = new Block(0);
    int lines = 0;
    int next = 0;
    for (boolean more = true; more && next < wanted.length; ) {
      more = block.fill(content);
      block.end = more ? block.end : block.filled;
      int last = lines + Lines.countFeeds(block.bytes, block.end);
      if (!more || wanted[next] <= last) {
        block.scan(none).read(lines, reader);
      }
      while (next < wanted.length && wanted[next] <= last) {
        next++;
      }
      lines = last;
      spare.takeRestOf(block);
      Block done = block;
      block = spare;
      spare = done;
    }
  }

  /// Takes the oldest block. Until that is scanned, this thread scans any that nobody has begun.
  private static Block scanned(ArrayDeque<FutureTask<Block>> ahead) {
    FutureTask<Block> oldest = ahead.getFirst();
    for (FutureTask<Block> scan : ahead) {
      if (!oldest.isDone()) {
        scan.run();
      }
    }
    ahead.removeFirst();
    try {
      return oldest.get();
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw new IllegalStateException(e.getCause());
    }
  }

  /// Reads until it is full and holds the end of a line. Returns false if the content ends first.
  private boolean fill(InputStream content) throws IOException {
    while (true) {
      while (filled < bytes.length) {
        int count = content.read(bytes, filled, bytes.length - filled);
        if (count < 0) {
          return false;
        }
        filled += count;
      }
      end = filled;
      while (end > 0 && bytes[end - 1] != '\n') {
        end--;
      }
      if (end > 0 || filled >= MAX_LINE) {
        end = end > 0 ? end : filled;
        return true;
      }
      bytes = Arrays.copyOf(bytes, 2 * filled);
    }
  }

  private void takeRestOf(Block earlier) {
    filled = earlier.filled - earlier.end;
    if (bytes.length < Math.max(SIZE, filled)) {
      bytes = new byte[Math.max(SIZE, filled)];
    }
    System.arraycopy(earlier.bytes, earlier.end, bytes, 0, filled);
  }

  private Block scan(Cues cues) {
    CallParser calls = new CallParser();
    IntConsumer addOwner = owner -> owners |= 1 << owner;
    Lines lines = new Lines(bytes, end);
    size = 0;
    while (lines.advance()) {
      // A run of blank lines takes one row.
      if (lines.from() == lines.to()
          && size > 0
          && rows[size - WIDTH + FROM] == rows[size - WIDTH + TO]) {
        continue;
      }
      if (size == rows.length) {
        rows = Arrays.copyOf(rows, 2 * size);
      }
      owners = 0;
      if (calls.parse(bytes, lines.from(), lines.to(), rows, size + CALL)) {
        owners = IS_CALL;
      } else {
        cues.find(bytes, lines.from(), lines.to(), addOwner);
      }
      rows[size + FROM] = lines.from();
      rows[size + TO] = lines.to();
      rows[size + NUMBER] = lines.number();
      rows[size + OWNERS] = owners;
      size += WIDTH;
    }
    feeds = lines.number() - 1;
    return this;
  }

  /// Returns how many lines have now been read.
  private int read(int before, Reader reader) {
    for (int row = 0; row < size; row += WIDTH) {
      int from = (int) rows[row + FROM];
      int to = (int) rows[row + TO];
      int number = before + (int) rows[row + NUMBER];
      if (rows[row + OWNERS] == IS_CALL) {
        reader.call(bytes, from, to, number, rows, row + CALL);
      } else {
        reader.line(bytes, from, to, number, (int) rows[row + OWNERS]);
      }
    }
    return before + feeds;
  }
}
