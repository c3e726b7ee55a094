package dev.gridlock.diagnostics.profiler;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;

/// Repairs the names of events as they stream past. Until 2025 the profiler did not escape a quote
/// in a name. It writes a name, a process and a thread on one line, which shows where the name
/// ends.
final class NameQuotes extends InputStream {
  private static final int BUFFER = 1 << 16;
  private static final String OPENING = "\"name\": \"";
  private static final String CLOSING = "\", \"pid\": ";

  private final InputStream source;
  private final byte[] buffer = new byte[BUFFER];

  // The bytes from `position` to `repaired` can be read; those up to `end` lack the rest of their
  // line.
  private int position;
  private int repaired;
  private int end;

  NameQuotes(InputStream source) {
    this.source = source;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 1 ? -1 : one[0] & 0xff;
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    if (position == repaired && !fill()) {
      return -1;
    }
    int count = Math.min(length, repaired - position);
    System.arraycopy(buffer, position, target, offset, count);
    position += count;
    return count;
  }

  private boolean fill() throws IOException {
    end -= repaired;
    System.arraycopy(buffer, repaired, buffer, 0, end);
    end += source.readNBytes(buffer, end, BUFFER - end);
    // Searching a string is far faster than a loop over the bytes.
    String text = new String(buffer, 0, end, ISO_8859_1);
    int lines = text.lastIndexOf('\n') + 1;
    position = 0;
    repaired = end < BUFFER || lines == 0 ? end : lines;
    for (int at = text.indexOf(OPENING, 0, repaired);
        at >= 0;
        at = text.indexOf(OPENING, at, repaired)) {
      at += OPENING.length();
      int quote = text.indexOf('"', at, repaired);
      if (quote >= 0 && !text.startsWith(CLOSING, quote)) {
        at = repair(text, quote);
      }
    }
    return end > 0;
  }

  /// Turns the quotes before the name's real end into apostrophes, and returns where to go on.
  private int repair(String text, int quote) {
    int lineEnd = text.indexOf('\n', quote, repaired);
    int closing = lineEnd < 0 ? -1 : text.indexOf(CLOSING, quote, lineEnd);
    if (closing < 0 || text.indexOf("\": ", quote, closing) >= 0) {
      return lineEnd < 0 ? repaired : lineEnd;
    }
    for (int at = quote; at < closing; at++) {
      buffer[at] = buffer[at] == '"' && buffer[at - 1] != '\\' ? (byte) '\'' : buffer[at];
    }
    return closing;
  }
}
