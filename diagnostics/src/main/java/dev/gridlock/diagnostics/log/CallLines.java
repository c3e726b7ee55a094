package dev.gridlock.diagnostics.log;

import dev.gridlock.diagnostics.evidence.LoggedCommunicator;
import dev.gridlock.diagnostics.evidence.NcclProcess;
import dev.gridlock.diagnostics.evidence.Operations;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.Signature;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Gives each call that [CallParser] has read to its process.
final class CallLines {
  /// Any line with one of these was meant to record a call.
  static final List<String> CUES = List.of(": opCount ", " sendbuff ", " recvbuff ", " [nranks=");

  private static final Operation[] OPERATIONS =
      CallParser.NAMES.stream().map(Operations::named).toArray(Operation[]::new);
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

  private final Processes processes;

  /// Recent signatures and their numbers, by a hash, which spares most calls the table's own
  /// hashing.
  private final @Nullable Signature[] recent = new Signature[256];

  private final int[] recentNumbers = new int[recent.length];

  CallLines(Processes processes) {
    this.processes = processes;
  }

  /// Records the call, if this is a whole line of a known process.
  boolean read(byte[] line, int number) {
    long[] fields = new long[CallParser.FIELDS];
    return new CallParser().parse(line, 0, line.length, fields, 0)
        && add(line, 0, number, fields, 0);
  }

  /// Records the call whose fields start at `fields[at]`, if its process is known.
  boolean add(byte[] line, int from, int number, long[] fields, int at) {
    int name = (int) fields[at + CallParser.NAME];
    if (name == OPERATIONS.length) {
      return true;
    }
    long pointer = fields[at + CallParser.POINTER];
    NcclProcess process = writer(line, from, (int) fields[at + CallParser.MARK_AT], pointer);
    if (process == null) {
      return false;
    }
    LoggedCommunicator handle = process.handle(pointer);
    if (handle == null) {
      handle = processes.open(process, pointer);
      handle.size = (int) fields[at + CallParser.RANKS];
    }
    Signature signature =
        signature(
            OPERATIONS[name],
            fields[at + CallParser.ELEMENTS],
            fields[at + CallParser.TYPE_NUMBER],
            fields[at + CallParser.REDUCTION_NUMBER],
            (int) fields[at + CallParser.ROOT_RANK]);
    process
        .calls()
        .add(
            handle,
            fields[at + CallParser.STREAM_POINTER],
            number(signature, name),
            (int) fields[at + CallParser.LAUNCH_NUMBER],
            number);
    return true;
  }

  /// Walks back over `host:pid:tid [device]`. If that is torn, the communicator may still tell.
  private @Nullable NcclProcess writer(byte[] bytes, int from, int mark, long pointer) {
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
}
