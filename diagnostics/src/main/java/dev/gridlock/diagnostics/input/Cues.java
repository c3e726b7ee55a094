package dev.gridlock.diagnostics.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/// Finds which of many words occur in a line, in one pass, so that most lines never become a string
/// or meet a regular expression. The time hardly depends on the number of words.
public final class Cues {
  /// The fewest bytes that a word may have.
  public static final int SHORTEST = 4;

  private static final int BITS = 16;

  private static final VarHandle WINDOWS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

  @SuppressWarnings("ArrayRecordComponent") // Never compared or handed out.
  private record Cue(byte[] word, int owner, @Nullable Cue next) {}

  /// By a hash of their first four bytes.
  private final @Nullable Cue[] table = new Cue[1 << BITS];

  /// Takes the words of each owner.
  public Cues(List<List<String>> words) {
    for (int owner = 0; owner < words.size(); owner++) {
      for (String text : words.get(owner)) {
        byte[] word = text.getBytes(UTF_8);
        int slot = slot(word, 0);
        table[slot] = new Cue(word, owner, table[slot]);
      }
    }
  }

  private static int slot(byte[] bytes, int at) {
    return ((int) WINDOWS.get(bytes, at) * 0x9e3779b1) >>> (Integer.SIZE - BITS);
  }

  /// Tells `found` the owner of each word in these bytes, once for every occurrence.
  public void find(byte[] bytes, int from, int to, IntConsumer found) {
    for (int at = from; at <= to - SHORTEST; at++) {
      for (Cue cue = table[slot(bytes, at)]; cue != null; cue = cue.next()) {
        int end = at + cue.word().length;
        if (end <= to && Arrays.equals(bytes, at, end, cue.word(), 0, end - at)) {
          found.accept(cue.owner());
        }
      }
    }
  }
}
