package dev.gridlock.diagnostics.capture;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gridlock.simulator.trace.Counts;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// A capture file's facts, by their offsets.
public final class Definitions {
  private static final int FIRST = 8;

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
              text(body, 16), get(body.getInt(0), Definition.Binary.class), body.getLong(8));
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
      default -> throw new IllegalArgumentException("a fact of kind " + kind);
    };
  }

  private static String text(ByteBuffer body, int from) {
    return UTF_8.decode(body.slice(from, body.limit() - from)).toString();
  }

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
