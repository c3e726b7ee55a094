package dev.gridlock.diagnostics.evidence;

import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.Signature;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/// The operation behind a name, as NCCL, PyTorch, MPI or a watchdog spells it.
public final class Operations {
  /// A longer word comes before the words that it contains.
  private static final List<Map.Entry<String, Operation>> WORDS =
      List.of(
          Map.entry("barrier", Operation.BARRIER),
          Map.entry("reducescatter", Operation.REDUCE_SCATTER),
          Map.entry("allreduce", Operation.ALL_REDUCE),
          Map.entry("allgather", Operation.ALL_GATHER),
          Map.entry("alltoall", Operation.ALL_TO_ALL),
          Map.entry("broadcast", Operation.BROADCAST),
          Map.entry("bcast", Operation.BROADCAST),
          Map.entry("reduce", Operation.REDUCE),
          Map.entry("gather", Operation.GATHER),
          Map.entry("scatter", Operation.SCATTER),
          Map.entry("commsplit", Operation.SPLIT),
          Map.entry("scan", Operation.SCAN),
          Map.entry("send", Operation.SEND),
          Map.entry("recv", Operation.RECV));

  private static final Map<String, String> TYPES =
      Map.of(
          "float",
          "float32",
          "double",
          "float64",
          "half",
          "float16",
          "long",
          "int64",
          "long int",
          "int64",
          "int",
          "int32",
          "short",
          "int16",
          "char",
          "int8",
          "byte",
          "uint8");

  private Operations() {}

  /// Gridlock's label for an element type as PyTorch spells it, such as `Float` or `c10::Half`.
  public static String dtype(String name) {
    String plain = name.replace("c10::", "").toLowerCase(Locale.ROOT);
    return TYPES.getOrDefault(plain, plain);
  }

  /// [Operation#COLLECTIVE] for a name that is not known.
  public static Operation named(String name) {
    String plain = name.toLowerCase(Locale.ROOT).replace("_", "");
    for (Map.Entry<String, Operation> word : WORDS) {
      if (plain.contains(word.getKey())) {
        return word.getValue();
      }
    }
    return Operation.COLLECTIVE;
  }

  /// The count that all members must agree on, given PyTorch's numbers of elements in and out.
  public static long count(Operation operation, long in, long out) {
    return switch (operation) {
      case ALL_REDUCE, BROADCAST, REDUCE, ALL_GATHER, SEND, RECV -> in;
      case REDUCE_SCATTER -> out;
      default -> Signature.UNKNOWN;
    };
  }
}
