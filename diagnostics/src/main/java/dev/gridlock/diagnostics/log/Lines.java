package dev.gridlock.diagnostics.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;

/// Cuts a [Block] into lines of bytes, without colour codes. A carriage return also ends a line, as
/// progress bars use it, but only line feeds are counted.
final class Lines {

  private static final long LOW_BITS = 0x7f7f7f7f7f7f7f7fL;
  private static final byte ESCAPE = 0x1b;

  /// After 0xc2, the no-break space that web pages and chats put into pasted text.
  private static final byte NO_BREAK = (byte) 0xa0;

  private static final JsonFactory JSON = new JsonFactory();

  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final byte[] bytes;
  private final int filled;
  private int next;
  private int from;
  private int to;
  private int number = 1;
  private byte ending;

  Lines(byte[] bytes, int filled) {
    this.bytes = bytes;
    this.filled = filled;
  }

  static int countFeeds(byte[] bytes, int end) {
    int count = 0;
    int at = 0;
    // Eight bytes at a time: only a byte that is zero keeps its top bit clear in the sum.
    for (; at <= end - Long.BYTES; at += Long.BYTES) {
      long word = (long) WORDS.get(bytes, at) ^ 0x0a0a0a0a0a0a0a0aL;
      count += Long.bitCount(~(((word & LOW_BITS) + LOW_BITS) | word | LOW_BITS));
    }
    for (; at < end; at++) {
      count += bytes[at] == '\n' ? 1 : 0;
    }
    return count;
  }

  int from() {
    return from;
  }

  int to() {
    return to;
  }

  int number() {
    return number;
  }

  /// Moves to the next line, which may be empty.
  boolean advance() {
    boolean afterReturn;
    do {
      afterReturn = ending == '\r';
      if (!cut()) {
        return false;
      }
    } while (afterReturn && from == to);
    return true;
  }

  private boolean cut() {
    number += ending == '\n' ? 1 : 0;
    boolean marked = false;
    int at = next;
    while (true) {
      at = nextSpecial(at);
      if (at == filled) {
        ending = 0;
        break;
      } else if (bytes[at] == '\n' || bytes[at] == '\r' || bytes[at] == 0) {
        ending = bytes[at] == 0 ? (byte) '\r' : bytes[at];
        break;
      } else {
        marked |= bytes[at] == ESCAPE || bytes[at] == NO_BREAK;
        at++;
      }
    }
    from = next;
    to = marked ? plain(at) : at;
    next = Math.min(at + 1, filled);
    if (to - from > 2 && bytes[from] == '{' && bytes[from + 1] == '"' && bytes[to - 1] == '}') {
      unwrap(at);
    }
    return ending != 0 || at > from;
  }

  private int nextSpecial(int start) {
    byte[] buffer = bytes;
    int end = filled;
    int at = start;
    // Eight bytes at a time: a byte below 0x20 borrows from its top bit, and one above 0x7f has it
    // set.
    for (; at <= end - Long.BYTES; at += Long.BYTES) {
      long word = (long) WORDS.get(buffer, at);
      long special = ((word - 0x2020202020202020L) | word) & 0x8080808080808080L;
      if (special != 0) {
        return at + Long.numberOfTrailingZeros(special) / Byte.SIZE;
      }
    }
    while (at < end && buffer[at] >= ' ') {
      at++;
    }
    return at;
  }

  /// Drops the terminal's control sequences and no-break spaces in place, and returns the line's
  /// new end.
  private int plain(int end) {
    int kept = from;
    for (int at = from; at < end; at++) {
      if (bytes[at] == NO_BREAK && kept > from && bytes[kept - 1] == (byte) 0xc2) {
        bytes[kept - 1] = ' ';
      } else if (bytes[at] != ESCAPE) {
        bytes[kept++] = bytes[at];
      } else if (++at < end && bytes[at] == '[') {
        do {
          at++;
        } while (at < end && bytes[at] < '@');
      }
    }
    return kept;
  }

  /// Puts the message of a line of JSON in its place. It is never longer. If it has several lines,
  /// the others are left before `end`, to be cut next.
  private void unwrap(int end) {
    String message = message();
    if (message == null) {
      return;
    }
    byte[] text = message.stripTrailing().replace('\n', '\r').getBytes(UTF_8);
    int length = Math.min(text.length, end - from);
    from = end - length;
    System.arraycopy(text, 0, bytes, from, length);
    int first = from;
    while (first < end && bytes[first] != '\r') {
      first++;
    }
    if (first < end) {
      next = first + 1;
      ending = '\r';
    }
    to = plain(first);
  }

  private @Nullable String message() {
    try (JsonParser parser = JSON.createParser(ObjectReadContext.empty(), bytes, from, to - from)) {
      parser.nextToken();
      for (String name = parser.nextName(); name != null; name = parser.nextName()) {
        if (parser.nextToken() == JsonToken.VALUE_STRING
            && Exports.MESSAGE.contains(name.toLowerCase(Locale.ROOT))) {
          return parser.getString();
        }
        parser.skipChildren();
      }
      return null;
    } catch (JacksonException _) {
      // A line that is damaged is read as it stands.
      return null;
    }
  }
}
