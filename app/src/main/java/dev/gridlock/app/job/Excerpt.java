package dev.gridlock.app.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.regex.Pattern;

/// Some lines of a file of any size. Reading one takes a scan up to them and no memory to speak of.
///
/// @param first the number of the first line, from 1
/// @param more whether the file goes on after them
public record Excerpt(int first, List<String> lines, boolean more) {
  private static final int LONGEST_LINE = 2000;
  static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final Pattern NOISE =
      Pattern.compile("\\e\\[[0-9;?]*[A-Za-z]|[\\p{Cntrl}&&[^\\t]]|\\uFEFF");

  /// Interrupting the thread throws a `CancellationException`.
  static Excerpt read(InputStream in, int first, int count) throws IOException {
    List<String> lines = new ArrayList<>();
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    byte[] block = new byte[1 << 18];
    int number = 1;
    for (int length = in.read(block); length >= 0; length = in.read(block)) {
      if (Thread.currentThread().isInterrupted()) {
        throw new CancellationException();
      }
      int ends = lineEnds(block, 0, length);
      if (number + ends < first) {
        number += ends;
        continue;
      }
      for (int at = 0; at < length; at++) {
        if (lines.size() == count) {
          return new Excerpt(first, lines, true);
        } else if (block[at] != '\n') {
          if (number >= first && line.size() < LONGEST_LINE) {
            line.write(block[at]);
          }
        } else if (number++ >= first) {
          lines.add(text(line));
        }
      }
    }
    if (line.size() > 0) {
      lines.add(text(line));
    }
    return new Excerpt(first, lines, false);
  }

  public int last() {
    return first + lines.size() - 1;
  }

  /// Counts eight bytes at a time, which is what lets a search keep up with the disk.
  static int lineEnds(byte[] block, int from, int to) {
    long low = 0x7F7F7F7F7F7F7F7FL;
    int ends = 0;
    int at = from;
    for (; at + Long.BYTES <= to; at += Long.BYTES) {
      long word = (long) WORDS.get(block, at) ^ 0x0A0A0A0A0A0A0A0AL;
      ends += Long.bitCount(~(((word & low) + low) | word | low));
    }
    for (; at < to; at++) {
      ends += block[at] == '\n' ? 1 : 0;
    }
    return ends;
  }

  /// Without colour codes and other control characters.
  static String cleaned(String line) {
    return NOISE.matcher(line).replaceAll("");
  }

  private static String text(ByteArrayOutputStream line) {
    String text = cleaned(line.toString(UTF_8)) + (line.size() == LONGEST_LINE ? "…" : "");
    line.reset();
    return text;
  }
}
