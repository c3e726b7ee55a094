package dev.gridlock.diagnostics.profiler;

import dev.gridlock.simulator.Words;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.ObjectReadContext;

/// A cursor on a stream of JSON that passes over values without parsing them. Most of a profiler's
/// file is arguments that nobody needs, and a general parser spends its time on those. Whatever is
/// needed whole goes to [JsonValues].
final class JsonWindow {
  private static final int MAX_PIECE = 64 << 20;
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long ONES = 0x0101010101010101L;
  private static final long LOW_BITS = 0x7f7f7f7f7f7f7f7fL;

  /// The window ends inside the piece that is being read.
  private static final class Exhausted extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Exhausted() {
      super(null, null, false, false);
    }
  }

  /// Reads one piece. It may be started again, so it must change nothing before it has read all.
  interface Piece {
    boolean read() throws IOException;
  }

  private final InputStream source;

  /// Has room for a whole word after the last byte.
  byte[] bytes = new byte[(1 << 18) + Long.BYTES];

  int at;
  private int end;
  private long passed;

  JsonWindow(InputStream source) {
    this.source = source;
  }

  /// Reads a piece with all of it in the window, and returns what it returns.
  boolean whole(Piece piece) throws IOException {
    while (true) {
      int start = at;
      try {
        return piece.read();
      } catch (Exhausted _) {
        refill(start);
      }
    }
  }

  private void refill(int start) throws IOException {
    passed += start;
    end -= start;
    System.arraycopy(bytes, start, bytes, 0, end);
    at = 0;
    if (end == bytes.length - Long.BYTES) {
      if (end >= MAX_PIECE) {
        throw new IOException("it has an event or a value of over " + Words.bytes(MAX_PIECE));
      }
      bytes = Arrays.copyOf(bytes, 2 * end + Long.BYTES);
    }
    int count = source.readNBytes(bytes, end, bytes.length - Long.BYTES - end);
    if (count == 0) {
      throw new IOException("its JSON is cut short");
    }
    end += count;
  }

  IOException damaged() {
    return new IOException("its JSON is damaged near byte " + Words.number(passed + at));
  }

  private byte get(int index) {
    if (index >= end) {
      throw new Exhausted();
    }
    return bytes[index];
  }

  long word(int index) {
    return (long) LONGS.get(bytes, index);
  }

  /// The next byte that is no white space and no part of a byte-order mark. It is not taken.
  byte peek() {
    at = afterSpace(at);
    return bytes[at];
  }

  private int afterSpace(int from) {
    // Mostly there is no space, or one.
    int index = get(from) == ' ' ? from + 1 : from;
    if (get(index) > ' ') {
      return index;
    }
    long visible;
    do {
      get(index);
      long word = word(index);
      visible = ((word & LOW_BITS) + ONES * (0x7f - ' ')) & ~word & ~LOW_BITS;
      index += Long.numberOfTrailingZeros(visible) >>> 3;
    } while (visible == 0);
    get(index);
    return index;
  }

  boolean take(char expected) {
    boolean found = get(at) == expected || peek() == expected;
    at += found ? 1 : 0;
    return found;
  }

  void expect(char expected) throws IOException {
    if (!take(expected)) {
      throw damaged();
    }
  }

  /// The top bit of each byte of `word` that equals `value`.
  private static long matches(long word, char value) {
    long difference = word ^ (ONES * value);
    return ~(((difference & LOW_BITS) + LOW_BITS) | difference | LOW_BITS);
  }

  /// Passes the rest of a string, up to and with its closing quote.
  void finishString() {
    int index = at;
    while (true) {
      get(index);
      long word = word(index);
      long found = matches(word, '"') | matches(word, '\\');
      index += Long.numberOfTrailingZeros(found) >>> 3;
      if (found != 0) {
        if (get(index) == '"') {
          at = index + 1;
          return;
        }
        index += 2;
      }
    }
  }

  /// Like [#finishString], for a value in which quotes may not have been escaped, as in the names
  /// that the profiler wrote until 2025. It ends where its object does, or where a key follows.
  void finishName() {
    finishString();
    while (!endsMember(at)) {
      finishString();
    }
  }

  private boolean endsMember(int from) {
    int index = afterSpace(from);
    if (bytes[index] != ',') {
      return bytes[index] == '}'
          && (get(afterSpace(index + 1)) == ',' || bytes[afterSpace(index + 1)] == ']');
    }
    index = afterSpace(index + 1);
    if (bytes[index++] != '"') {
      return false;
    }
    while (get(index) != '"') {
      index++;
    }
    return get(afterSpace(index + 1)) == ':';
  }

  /// Passes any value. What is inside an object or a list is not checked.
  void skipValue() throws IOException {
    byte first = peek();
    if (first == '"' || first == '{' || first == '[') {
      at++;
      if (first == '"') {
        finishString();
      } else {
        finishNested((char) first, first == '{' ? '}' : ']');
      }
      return;
    }
    int index = at;
    for (byte next = first;
        (next > ',' && next != '}' && next != ']') || next == '+';
        next = get(index)) {
      index++;
    }
    if (index == at) {
      throw damaged();
    }
    at = index;
  }

  /// Passes the rest of an object or a list, eight bytes at a time where they hold no bracket.
  void finishNested(char open, char close) {
    int depth = 1;
    int quotes = 0;
    for (int index = at; ; index++) {
      long word = word(Math.min(index, end));
      long special = matches(word, open) | matches(word, close) | matches(word, '\\');
      while (special == 0 && index + Long.BYTES < end) {
        quotes += Long.bitCount(matches(word, '"'));
        index += Long.BYTES;
        word = word(index);
        special = matches(word, open) | matches(word, close) | matches(word, '\\');
      }
      int before = Long.numberOfTrailingZeros(special);
      quotes += Long.bitCount(matches(word, '"') & (Long.lowestOneBit(special) - 1));
      index += before >>> 3;
      byte found = get(index);
      if (found == '\\') {
        index++;
      } else if (quotes % 2 == 0) {
        depth += found == open ? 1 : -1;
        if (depth == 0) {
          at = index + 1;
          return;
        }
      }
    }
  }

  /// Where `text` next stands before `limit`, or -1.
  int find(byte[] text, int from, int limit) {
    for (int start = from; start + text.length <= limit; start += Long.BYTES) {
      for (long found = matches(word(start + 1), (char) text[1]); found != 0; found &= found - 1) {
        int index = start + (Long.numberOfTrailingZeros(found) >>> 3);
        if (index + text.length <= limit
            && bytes[index] == text[0]
            && Arrays.equals(bytes, index, index + text.length, text, 0, text.length)) {
          return index;
        }
      }
    }
    return -1;
  }

  /// The value in this stretch, as [JsonValues#value] gives it.
  Object parsed(int from, int to) throws IOException {
    try (JsonParser parser =
        JsonValues.JSON.createParser(ObjectReadContext.empty(), bytes, from, to - from)) {
      parser.nextToken();
      return JsonValues.value(parser);
    } catch (JacksonException _) {
      throw damaged();
    }
  }
}
