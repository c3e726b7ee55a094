package dev.gridlock.runtime.data;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.trace.DataType;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/// How received data compares with what it should be.
///
/// @param example the first wrong element in words, or empty
public record DataCheck(long elements, long wrong, String example) {
  public static final DataCheck NOTHING = new DataCheck(0, 0, "");

  /// Compares the first `length` bytes, which stand at `offset` in their buffer.
  static DataCheck of(DataType type, long offset, byte[] actual, byte[] expected, int length) {
    int width = type.bytes();
    int mismatch = Arrays.mismatch(actual, 0, length, expected, 0, length);
    if (mismatch < 0) {
      return new DataCheck(length / width, 0, "");
    }
    int first = mismatch / width;
    long wrong = 0;
    for (int at = first * width; at < length; at += width) {
      wrong += Arrays.equals(actual, at, at + width, expected, at, at + width) ? 0 : 1;
    }
    String example =
        "element %s is %s and should be %s"
            .formatted(
                Words.number(offset / width + first),
                Elements.get(type, MemorySegment.ofArray(actual), first),
                Elements.get(type, MemorySegment.ofArray(expected), first));
    return new DataCheck(length / width, wrong, example);
  }

  public DataCheck plus(DataCheck other) {
    return new DataCheck(
        elements + other.elements,
        wrong + other.wrong,
        example.isEmpty() ? other.example : example);
  }
}
