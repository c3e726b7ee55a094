package dev.gridlock.app.job;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gridlock.simulator.trace.Location;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CancellationException;
import java.util.function.Predicate;

/// Finds the lines that hold a text, in any letter case, and are of some severity.
public final class LineSearch {
  private static final int BLOCK = 1 << 18;
  private static final int SHOWN = 400;

  /// How alarming a line has to look, by its words.
  public enum Severity {
    ANY(List.of()),
    WARNINGS(
        List.of(
            "warn",
            "timeout",
            "timed out",
            "pending",
            "error",
            "fatal",
            "exception",
            "traceback",
            "fail",
            "abort",
            "killed",
            "]:[e")),
    ERRORS(List.of("error", "fatal", "exception", "traceback", "fail", "abort", "killed", "]:[e"));

    @SuppressWarnings("ImmutableEnumChecker") // An unmodifiable list.
    private final List<String> words;

    Severity(List<String> words) {
      this.words = words;
    }
  }

  private final String text;
  private final Severity severity;

  /// A line without one of these, in folded bytes, is not worth decoding.
  private final List<String> cues;

  public LineSearch(String text, Severity severity) {
    this.text = text.toLowerCase(Locale.ROOT);
    this.severity = severity;
    // Folding bytes only equates the cases of ASCII letters.
    String ascii =
        Collections.max(
            List.of(text.split("[^\\p{ASCII}]", -1)), Comparator.comparingInt(String::length));
    cues =
        (ascii.isEmpty() && severity != Severity.ANY ? severity.words : List.of(ascii))
            .stream()
                .map(cue -> folded(cue.getBytes(UTF_8), cue.length(), new byte[cue.length()]))
                .toList();
  }

  boolean matches(String line) {
    String lower = line.toLowerCase(Locale.ROOT);
    return lower.contains(text)
        && (severity == Severity.ANY || severity.words.stream().anyMatch(lower::contains));
  }

  /// As [EvidenceFiles#search]. Interrupting the thread throws a `CancellationException`.
  boolean scan(InputStream in, String file, Predicate<Location> more) throws IOException {
    byte[] block = new byte[BLOCK];
    byte[] scratch = new byte[BLOCK];
    int number = 1;
    int reported = 0;
    int kept = 0;
    for (boolean last = false; !last; ) {
      if (Thread.currentThread().isInterrupted()) {
        throw new CancellationException();
      }
      int length = kept + in.readNBytes(block, kept, BLOCK - kept);
      last = length < BLOCK;
      int whole = last ? length : lineStart(block, length);
      int end = whole == 0 ? length : whole;
      String folded = folded(block, end, scratch);
      int[] next = new int[cues.size()];
      Arrays.fill(next, -1);
      int counted = 0;
      for (int hit = nextCue(folded, 0, next); hit < end; ) {
        int from = lineStart(block, hit);
        int to = hit;
        while (to < end && block[to] != '\n') {
          to++;
        }
        number += Excerpt.lineEnds(block, counted, from);
        counted = from;
        String line = Excerpt.cleaned(new String(block, from, to - from, UTF_8));
        if (number > reported && matches(line)) {
          reported = number;
          if (!more.test(marked(file, number, line))) {
            return false;
          }
        }
        hit = nextCue(folded, to + 1, next);
      }
      number += Excerpt.lineEnds(block, counted, end);
      // The pieces of a line that is longer than a block overlap, so that no match is cut.
      kept = whole == 0 ? Math.min(length, SHOWN) : length - end;
      System.arraycopy(block, length - kept, block, 0, kept);
    }
    return true;
  }

  Location marked(String file, int number, String line) {
    int column = text.isEmpty() ? 0 : line.toLowerCase(Locale.ROOT).indexOf(text) + 1;
    return new Location(file, number, column, text.length(), line).clipped(SHOWN);
  }

  /// `next` remembers where each cue was last found, so that none is looked for twice.
  private int nextCue(String folded, int from, int[] next) {
    int first = Integer.MAX_VALUE;
    for (int cue = 0; cue < next.length; cue++) {
      if (next[cue] < from) {
        int found = folded.indexOf(cues.get(cue), from);
        next[cue] = found < 0 ? Integer.MAX_VALUE : found;
      }
      first = Math.min(first, next[cue]);
    }
    return first;
  }

  private static int lineStart(byte[] block, int at) {
    int start = at;
    while (start > 0 && block[start - 1] != '\n') {
      start--;
    }
    return start;
  }

  /// Sets the bit that tells the cases apart in every byte. What else that equates, [#matches]
  /// tells apart again.
  private static String folded(byte[] bytes, int length, byte[] scratch) {
    int at = 0;
    for (; at + Long.BYTES <= length; at += Long.BYTES) {
      Excerpt.WORDS.set(scratch, at, (long) Excerpt.WORDS.get(bytes, at) | 0x2020202020202020L);
    }
    for (; at < length; at++) {
      scratch[at] = (byte) (bytes[at] | 0x20);
    }
    return new String(scratch, 0, length, ISO_8859_1);
  }
}
