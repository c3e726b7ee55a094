package dev.gridlock.diagnostics.capture;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gridlock.simulator.layout.Grid;
import dev.gridlock.simulator.trace.Counts;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// A capture file's facts, by their offsets.
public final class Definitions {
  private static final int FIRST = 8;
  private static final long MAX_SHARE = 1L << 44;

  private final Int2ObjectOpenHashMap<Definition> byOffset = new Int2ObjectOpenHashMap<>();

  Definitions(ByteBuffer bytes) throws IOException {
    try {
      for (int at = FIRST, length; at < bytes.limit(); at += 8 + (length + 7) / 8 * 8) {
        length = bytes.getInt(at + 4);
        byOffset.put(
            at, decode(bytes.getInt(at), bytes.slice(at + 8, length).order(bytes.order())));
      }
    } catch (IndexOutOfBoundsException | BufferUnderflowException | IllegalArgumentException e) {
      throw new IOException("it is damaged", e);
    }
  }

  private Definition decode(int kind, ByteBuffer body) {
    return switch (kind) {
      case 1 -> {
        String[] names = (text(body, 16) + "\0").split("\0", -1);
        yield new Definition.Binary(names[0], body.getLong(), body.getLong(), names[1]);
      }
      case 2 ->
          new Definition.Caller(
              text(body, 16),
              get(body.getInt(0), Definition.Binary.class),
              body.getLong(8),
              body.getInt(4));
      case 3 -> new Definition.Type(text(body, 8), body.getLong());
      case 4 ->
          new Definition.Members(
              IntArrayList.toList(
                  IntStream.range(0, body.limit() / 4).map(i -> body.getInt(4 * i))));
      case 5 ->
          new Definition.Group(
              Objects.requireNonNullElse(
                  get(body.getInt(), Definition.Members.class),
                  new Definition.Members(IntList.of())),
              get(body.getInt(), Definition.Caller.class),
              text(body, 8));
      case 6 ->
          new Definition.Seat(
              body.getLong(),
              body.getInt(),
              body.getInt(),
              body.getInt(),
              get(body.getInt(), Definition.Caller.class));
      case 7 -> new Definition.Shares(counts(body, 0), counts(body, 1));
      case 8 -> shares(body);
      case 9 ->
          new Definition.Frame(
              text(body, 16),
              get(body.getInt(0), Definition.Binary.class),
              body.getLong(8),
              body.getInt(4));
      case 10 -> new Definition.Name(body.getLong(0), text(body, 8));
      case 11 ->
          new Definition.StreamProgress(body.getInt(), body.getInt() == 0 ? body.getLong() : -1);
      default -> throw new IllegalArgumentException("a fact of kind " + kind);
    };
  }

  private static String text(ByteBuffer body, int from) {
    return UTF_8.decode(body.slice(from, body.limit() - from)).toString();
  }

  private static Definition.Shares shares(ByteBuffer body) {
    int members = body.getInt();
    int sent = body.getInt();
    Counts sends = sum(body, sent, members);
    return new Definition.Shares(sends, sum(body, body.remaining() / 16, members));
  }

  /// Adds up the next runs, each of a first member, a number of members, and bytes.
  private static Counts sum(ByteBuffer body, int runs, int members) {
    if (members < 1 || members > Grid.MAX_RANKS) {
      throw new IllegalArgumentException("shares of " + members + " members");
    }
    SortedMap<Integer, Long> changes = new TreeMap<>(Map.of(members, 0L));
    for (int run = 0; run < runs; run++) {
      int first = body.getInt();
      int length = body.getInt();
      long bytes = Math.clamp(body.getLong(), 0, MAX_SHARE);
      changes.merge(Objects.checkFromIndexSize(first, length, members), bytes, Long::sum);
      changes.merge(first + length, -bytes, Long::sum);
    }
    List<Counts.Run> sums = new ArrayList<>();
    int from = 0;
    long bytes = 0;
    for (Map.Entry<Integer, Long> change : changes.entrySet()) {
      if (change.getKey() > from && (change.getValue() != 0 || change.getKey() == members)) {
        sums.add(new Counts.Run(change.getKey() - from, bytes));
        from = change.getKey();
      }
      bytes += change.getValue();
    }
    return new Counts(sums);
  }

  /// From a count for each member.
  private static Counts counts(ByteBuffer body, int side) {
    int members = (body.limit() - 16) / 8;
    long size = Math.clamp(body.getLong(8 * side), 0, Integer.MAX_VALUE);
    return Counts.of(
        IntStream.range(0, members)
            .mapToLong(i -> size * Math.max(0, body.getInt(16 + 4 * (side * members + i))))
            .toArray());
  }

  /// Null if the capture file had no room for it.
  public @Nullable Definition get(int offset) {
    return byOffset.get(offset);
  }

  /// Null also if it is of another kind.
  public <T extends Definition> @Nullable T get(int offset, Class<T> kind) {
    Definition fact = byOffset.get(offset);
    return kind.isInstance(fact) ? kind.cast(fact) : null;
  }

  public <T extends Definition> Stream<T> all(Class<T> kind) {
    return byOffset.values().stream().filter(kind::isInstance).map(kind::cast);
  }
}
