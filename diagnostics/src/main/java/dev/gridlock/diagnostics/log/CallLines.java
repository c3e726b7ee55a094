package dev.gridlock.diagnostics.log;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.gridlock.diagnostics.evidence.LoggedCommunicator;
import dev.gridlock.diagnostics.evidence.NcclProcess;
import dev.gridlock.diagnostics.evidence.Operations;
import dev.gridlock.simulator.layout.Grid;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.Signature;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Reads NCCL's line for a call straight from its bytes, because a log can hold millions:
///
/// ```
/// n1:41:41 [2] NCCL INFO AllReduce: opCount 1a sendbuff 0x7f recvbuff 0x7f count 4096 datatype 7
///     op 0 root 0 comm 0x7f10 [nranks=8] stream 0x55d0
/// ```
final class CallLines {
  /// Any line with one of these was meant to record a call.
  static final List<String> CUES = List.of(": opCount ", " sendbuff ", " recvbuff ", " [nranks=");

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
  private static final String[] NAMES = {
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
    "Scatter"
  };
  private static final byte[][] NAME_BYTES =
      Stream.of(NAMES).map(name -> ascii(name + ": opCount ")).toArray(byte[][]::new);
  private static final Operation[] OPERATIONS =
      Stream.of(NAMES).map(Operations::named).toArray(Operation[]::new);
  private static final String[] TYPES = {
    "int8",
    "uint8",
    "int32",
    "uint32",
    "int64",
    "uint64",
    "float16",
    "float32",
    "float64",
    "bfloat16",
    "float8_e4m3",
    "float8_e5m2"
  };
  private static final String[] REDUCTIONS = {"sum", "prod", "max", "min", "avg"};

  /// Each byte's value as a hexadecimal digit, or 255.
  private static final int[] DIGITS =
      IntStream.range(0, 256).map(letter -> "0123456789abcdef".indexOf(letter) & 0xff).toArray();

  /// Prefixes are shorter than this, so other lines are given up early.
  private static final int MAX_PREFIX = 400;

  private final Processes processes;

  /// Recent signatures and their numbers, by a hash, which spares most calls the table's own
  /// hashing.
  private final @Nullable Signature[] recent = new Signature[256];

  private final int[] recentNumbers = new int[recent.length];
  private byte[] bytes = {};
  private int at;
  private int end;
  private boolean intact;

  CallLines(Processes processes) {
    this.processes = processes;
  }

  private static byte[] ascii(String text) {
    return text.getBytes(ISO_8859_1);
  }

  /// Records the call, if this is a whole line of a known process.
  boolean read(byte[] line, int from, int to, int number) {
    bytes = line;
    end = to;
    int last = Math.min(to, from + MAX_PREFIX) - MARK.length;
    for (int mark = from; mark < last; mark++) {
      if (line[mark + 1] == 'N') {
        at = mark;
        if (skip(MARK)) {
          return call(from, mark, number);
        }
      }
    }
    return false;
  }

  private boolean call(int from, int mark, int number) {
    int name = 0;
    while (name < NAMES.length && !skip(NAME_BYTES[name])) {
      name++;
    }
    if (name == NAMES.length) {
      // One-sided calls, such as PutSignal, meet no other call.
      while (at < end && Character.isLetter(bytes[at])) {
        at++;
      }
      return bytes[at - 1] == 'l' && skip(LAUNCH);
    }
    intact = true;
    int launch = (int) digits(16);
    intact &= skipWord(SENDS) && skipWord(RECEIVES);
    skipWord(RCCL_ACCUMULATOR);
    long count = decimal(COUNT);
    long type = decimal(TYPE);
    long reduction = decimal(REDUCTION);
    long root = decimal(ROOT);
    long pointer = pointer(COMMUNICATOR);
    long size = decimal(SIZE);
    long stream = pointer(STREAM);
    if (!intact || size < 1 || size > Grid.MAX_RANKS || !endsCleanly()) {
      return false;
    }
    NcclProcess process = writer(from, mark, pointer);
    if (process == null) {
      return false;
    }
    LoggedCommunicator handle = process.handle(pointer);
    if (handle == null) {
      handle = processes.open(process, pointer);
      handle.size = (int) size;
    }
    process
        .calls()
        .add(
            handle,
            stream,
            number(signature(OPERATIONS[name], count, type, reduction, (int) root), name),
            launch,
            number);
    return true;
  }

  /// RCCL adds fields. Anything else after the stream is another line, or Ray's count of repeats.
  private boolean endsCleanly() {
    while (at < end && bytes[at] == ' ') {
      at++;
    }
    return at == end || bytes[at] == 't';
  }

  /// Walks back over `host:pid:tid [device]`. If that is torn, the communicator may still tell.
  private @Nullable NcclProcess writer(int from, int mark, long pointer) {
    int colon = mark;
    while (colon > from && bytes[colon] != ':') {
      colon--;
    }
    int pid = 0;
    int digit = colon - 1;
    for (int scale = 1; digit > from && bytes[digit] >= '0' && bytes[digit] <= '9'; scale *= 10) {
      pid += (bytes[digit--] - '0') * scale;
    }
    if (digit > from && digit < colon - 1 && bytes[digit] == ':') {
      return processes.find(pid, bytes, from, digit);
    }
    return processes.owning(pointer);
  }

  private int number(Signature signature, int name) {
    int slot =
        ((Long.hashCode(signature.count()) * 31 + signature.root()) * 31 + name) * 0x9e3779b1;
    slot >>>= Integer.SIZE - Byte.SIZE;
    Signature known = recent[slot];
    if (known == null
        || known.count() != signature.count()
        || known.root() != signature.root()
        || known.operation() != signature.operation()
        || !known.dtype().equals(signature.dtype())
        || !known.reduction().equals(signature.reduction())) {
      recent[slot] = signature;
      recentNumbers[slot] = processes.signatures().intern(signature);
    }
    return recentNumbers[slot];
  }

  private static Signature signature(
      Operation operation, long count, long type, long reduction, int root) {
    boolean reduces =
        operation == Operation.ALL_REDUCE
            || operation == Operation.REDUCE
            || operation == Operation.REDUCE_SCATTER;
    boolean rooted =
        switch (operation) {
          case BROADCAST, REDUCE, GATHER, SCATTER, SEND, RECV -> true;
          default -> false;
        };
    return new Signature(
        operation,
        count,
        type < TYPES.length ? TYPES[(int) type] : "",
        reduces && reduction < REDUCTIONS.length ? REDUCTIONS[(int) reduction] : "",
        rooted ? root : Signature.UNKNOWN,
        0,
        null,
        null);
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
