package dev.gridlock.runtime.data;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.gridlock.simulator.trace.DataType;
import java.lang.foreign.MemorySegment;

/// Reads and writes elements of any type as doubles, which hold every number of a [TestPattern]
/// exactly.
public final class Elements {
  private Elements() {}

  public static double get(DataType type, MemorySegment elements, long index) {
    return switch (type) {
      case FLOAT16 -> Float.float16ToFloat(elements.getAtIndex(JAVA_SHORT_UNALIGNED, index));
      case BFLOAT16 -> Float.intBitsToFloat(elements.getAtIndex(JAVA_SHORT_UNALIGNED, index) << 16);
      case FLOAT32 -> elements.getAtIndex(JAVA_FLOAT_UNALIGNED, index);
      case FLOAT64 -> elements.getAtIndex(JAVA_DOUBLE_UNALIGNED, index);
      case INT32 -> elements.getAtIndex(JAVA_INT_UNALIGNED, index);
      case INT64 -> (double) elements.getAtIndex(JAVA_LONG_UNALIGNED, index);
      case UINT8 -> Byte.toUnsignedInt(elements.getAtIndex(JAVA_BYTE, index));
    };
  }

  public static void set(DataType type, MemorySegment elements, long index, double value) {
    switch (type) {
      case FLOAT16 ->
          elements.setAtIndex(JAVA_SHORT_UNALIGNED, index, Float.floatToFloat16((float) value));
      case BFLOAT16 ->
          elements.setAtIndex(
              JAVA_SHORT_UNALIGNED, index, (short) (Float.floatToRawIntBits((float) value) >> 16));
      case FLOAT32 -> elements.setAtIndex(JAVA_FLOAT_UNALIGNED, index, (float) value);
      case FLOAT64 -> elements.setAtIndex(JAVA_DOUBLE_UNALIGNED, index, value);
      case INT32 -> elements.setAtIndex(JAVA_INT_UNALIGNED, index, (int) value);
      case INT64 -> elements.setAtIndex(JAVA_LONG_UNALIGNED, index, (long) value);
      case UINT8 -> elements.setAtIndex(JAVA_BYTE, index, (byte) value);
    }
  }

  /// The type's `ncclDataType_t`, which our kernel uses too.
  public static int code(DataType type) {
    return switch (type) {
      case UINT8 -> 1;
      case INT32 -> 2;
      case INT64 -> 4;
      case FLOAT16 -> 6;
      case FLOAT32 -> 7;
      case FLOAT64 -> 8;
      case BFLOAT16 -> 9;
    };
  }
}
