package dev.gridlock.diagnostics.join;

import dev.gridlock.diagnostics.capture.CaptureFile;
import dev.gridlock.diagnostics.capture.CapturedCall;
import dev.gridlock.diagnostics.capture.Definition;
import dev.gridlock.diagnostics.evidence.Operations;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Signature;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import java.util.regex.Pattern;

/// The arguments of the calls on one capture file, in the trace's terms.
final class CapturedSignatures {
  private static final Pattern UNSIGNED = Pattern.compile("MPI_(?:UNSIGNED\\w*|UINT\\d+_T)");
  private static final Pattern INTEGER =
      Pattern.compile(
          "MPI_(?:(?:SIGNED_)?CHAR|CHARACTER|SHORT|INT|LONG|LONG_LONG(?:_INT)?|INT\\d+_T|INTEGER\\d*)");
  private static final Pattern REAL =
      Pattern.compile("MPI_(?:FLOAT|DOUBLE|LONG_DOUBLE|REAL\\d*|DOUBLE_PRECISION)");

  private final CaptureFile captureFile;
  private final Int2ObjectOpenHashMap<Operation> operations = new Int2ObjectOpenHashMap<>();
  private final Int2ObjectOpenHashMap<String> types = new Int2ObjectOpenHashMap<>();

  CapturedSignatures(CaptureFile captureFile) {
    this.captureFile = captureFile;
  }

  Signature message(CapturedCall call, int tag) {
    return sized(
        call,
        call.role() == CapturedCall.Role.SEND ? Operation.SEND : Operation.RECV,
        Signature.UNKNOWN,
        tag);
  }

  Signature collective(CapturedCall call, int members) {
    Operation operation = operations.computeIfAbsent(call.site(), _ -> operation(call));
    if (operation == Operation.NEW_GROUP) {
      RankList made =
          captureFile.facts().get(call.peer()) instanceof Definition.Members runs
              ? runs.within(captureFile.header().size())
              : null;
      return Signature.of(operation, Signature.UNKNOWN, made == null ? "" : made.named());
    }
    if (operation != Operation.ALL_TO_ALL) {
      return sized(
          call,
          operation,
          call.peer() >= 0 && call.peer() < members ? call.peer() : Signature.UNKNOWN,
          0);
    }
    return captureFile.facts().get(call.peer()) instanceof Definition.Shares shares
            && shares.sends().size() == members
        ? new Signature(
            operation,
            Signature.UNKNOWN,
            Signature.BYTES,
            "",
            Signature.UNKNOWN,
            0,
            shares.sends(),
            shares.receives())
        : sized(call, operation, Signature.UNKNOWN, 0);
  }

  private Operation operation(CapturedCall call) {
    String function = captureFile.function(call);
    if (call.role() == CapturedCall.Role.CREATION) {
      return switch (function) {
        case "torch.distributed.init_process_group" -> Operation.INIT_PROCESS_GROUP;
        case CapturedCommunicators.NEW_GROUP -> Operation.NEW_GROUP;
        default -> function.startsWith("ncclCommInit") ? Operation.NCCL_INIT : Operation.SPLIT;
      };
    }
    // Only neighbours exchange data there, so the collective of the same name would mislead.
    Operation operation =
        function.contains("eighbor_") ? Operation.COLLECTIVE : Operations.named(function);
    return operation.role() == Operation.Role.COLLECTIVE ? operation : Operation.COLLECTIVE;
  }

  private Signature sized(CapturedCall call, Operation operation, int root, int tag) {
    Definition.Type type = captureFile.facts().get(call.type(), Definition.Type.class);
    String label = type == null ? "" : types.computeIfAbsent(call.type(), _ -> label(type));
    long count =
        type == null
            ? (call.count() == 0 ? 0 : Signature.UNKNOWN)
            : call.count() * (label.equals(Signature.BYTES) ? type.size() : 1);
    return new Signature(
        operation,
        Math.max(Signature.UNKNOWN, count),
        label,
        call.reduction(),
        root,
        tag,
        null,
        null);
  }

  /// MPI matches derived and packed types by their contents, so only their size can be compared.
  private static String label(Definition.Type type) {
    String name = type.name();
    String family =
        UNSIGNED.matcher(name).matches()
            ? "uint"
            : INTEGER.matcher(name).matches() ? "int" : REAL.matcher(name).matches() ? "float" : "";
    if (!family.isEmpty()) {
      return family + 8 * type.size();
    }
    return name.matches("(?:u?int|b?float)\\d+(?:e\\dm\\d)?") ? name : Signature.BYTES;
  }
}
