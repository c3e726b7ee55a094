package dev.gridlock.diagnostics.log;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.gridlock.simulator.layout.Grid;
import java.util.List;
import java.util.stream.IntStream;

/// Reads NCCL's line for a call straight from its bytes, because a log can hold millions:
///
/// ```
/// n1:41:41 [2] NCCL INFO AllReduce: opCount 1a sendbuff 0x7f recvbuff 0x7f count 4096 datatype 7
///     op 0 root 0 comm 0x7f10 [nranks=8] stream 0x55d0
/// ```
final class CallParser {
  // What it writes for a call, each at this offset.
  /// Where the line's header ends.
  static final int MARK_AT = 0;

  /// An index into [#NAMES], or their number for a call that meets no other.
  static final int NAME = 1;

  static final int LAUNCH_NUMBER = 2;
  static final int ELEMENTS = 3;
  static final int TYPE_NUMBER = 4;
  static final int REDUCTION_NUMBER = 5;
  static final int ROOT_RANK = 6;
  static final int POINTER = 7;
  static final int RANKS = 8;
  static final int STREAM_POINTER = 9;
  static final int FIELDS = 10;

  private static final byte[] MARK = ascii(" NCCL INFO ");
  private static final byte[] LAUNCH = ascii(": opCount ");
  private static final byte[] SENDS = ascii(" sendbuff ");
  private static final byte[] RECEIVES = ascii(" recvbuff ");
  private static final byte[] RCCL_ACCUMULATOR = ascii(" acc ");
  private static final byte[] COUNT = ascii(" count ");
  private static final byte[] TYPE = ascii(" datatype ");
  private static final byte[] REDUCTION = ascii(" op ");
  private static final byte[] ROOT = ascii(" root ");
  private static final byte[] COMMUNICATOR = ascii(" comm ");
  private static final byte[] SIZE = ascii(" [nranks=");
  private static final byte[] STREAM = ascii("] stream ");
  private static final byte[] HEX = ascii("0x");
  private static final byte[] NIL = ascii("(nil)");
  static final List<String> NAMES =
      List.of(
          "AllReduce",
          "AllGather",
          "ReduceScatter",
          "Broadcast",
          "Reduce",
          "Send",
          "Recv",
          "AlltoAll",
          "AllToAll",
          "Gather",
          "Scatter");
  private static final byte[][] NAME_BYTES =
      NAMES.stream().map(name -> ascii(name + ": opCount ")).toArray(byte[][]::new);

  /// Each byte's value as a hexadecimal digit, or 255.
  private static final int[] DIGITS =
      IntStream.range(0, 256).map(letter -> "0123456789abcdef".indexOf(letter) & 0xff).toArray();

  /// Prefixes are shorter than this, so other lines are given up early.
  private static final int MAX_PREFIX = 400;

  private byte[] bytes = {};
  private int at;
  private int end;
  private boolean intact;

  private static byte[] ascii(String text) {
    return text.getBytes(ISO_8859_1);
  }

  /// Writes the fields from `fields[offset]` on, if this is a whole line of a call.
  boolean parse(byte[] line, int from, int to, long[] fields, int offset) {
    bytes = line;
    end = to;
    int last = Math.min(to, from + MAX_PREFIX) - MARK.length;
    for (int mark = from; mark < last; mark++) {
      if (line[mark + 1] == 'N') {
        at = mark;
        if (skip(MARK)) {
          fields[offset + MARK_AT] = mark;
          return call(fields, offset);
        }
      }
    }
    return false;
  }

  private boolean call(long[] fields, int offset) {
    int name = 0;
    while (name < NAME_BYTES.length && !skip(NAME_BYTES[name])) {
      name++;
    }
    fields[offset + NAME] = name;
    if (name == NAME_BYTES.length) {
      // One-sided calls, such as PutSignal, meet no other call.
      while (at < end && Character.isLetter(bytes[at])) {
        at++;
      }
      return bytes[at - 1] == 'l' && skip(LAUNCH);
    }
    intact = true;
    fields[offset + LAUNCH_NUMBER] = digits(16);
    intact &= skipWord(SENDS) && skipWord(RECEIVES);
    skipWord(RCCL_ACCUMULATOR);
    fields[offset + ELEMENTS] = decimal(COUNT);
    fields[offset + TYPE_NUMBER] = decimal(TYPE);
    fields[offset + REDUCTION_NUMBER] = decimal(REDUCTION);
    fields[offset + ROOT_RANK] = decimal(ROOT);
    fields[offset + POINTER] = pointer(COMMUNICATOR);
    long size = decimal(SIZE);
    fields[offset + RANKS] = size;
    fields[offset + STREAM_POINTER] = pointer(STREAM);
    return intact && size >= 1 && size <= Grid.MAX_RANKS && endsCleanly();
  }

  /// RCCL adds fields. Anything else after the stream is another line, or Ray's count of repeats.
  private boolean endsCleanly() {
    while (at < end && bytes[at] == ' ') {
      at++;
    }
    return at == end || bytes[at] == 't';
  }

  private boolean skip(byte[] word) {
    byte[] line = bytes;
    int start = at;
    if (word.length > end - start) {
      return false;
    }
    for (int index = 0; index < word.length; index++) {
      if (line[start + index] != word[index]) {
        return false;
      }
    }
    at = start + word.length;
    return true;
  }

  /// Skips a label and the address after it.
  private boolean skipWord(byte[] label) {
    if (!skip(label)) {
      return false;
    }
    byte[] line = bytes;
    int index = at;
    while (index < end && line[index] != ' ') {
      index++;
    }
    at = index;
    return true;
  }

  private long decimal(byte[] label) {
    intact &= skip(label);
    // A reduction that the program defined is a large or negative number.
    boolean negative = at < end && bytes[at] == '-';
    at += negative ? 1 : 0;
    long value = digits(10) & Long.MAX_VALUE;
    return negative ? Integer.MAX_VALUE : value;
  }

  private long pointer(byte[] label) {
    intact &= skip(label);
    if (skip(NIL)) {
      return 0;
    }
    intact &= skip(HEX);
    return digits(16);
  }

  private long digits(int radix) {
    byte[] line = bytes;
    int index = at;
    long value = 0;
    for (int digit; index < end && (digit = DIGITS[line[index] & 0xff]) < radix; index++) {
      value = value * radix + digit;
    }
    intact &= index > at;
    at = index;
    return value;
  }
}
