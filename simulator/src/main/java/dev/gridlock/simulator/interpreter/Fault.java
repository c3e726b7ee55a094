package dev.gridlock.simulator.interpreter;

import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.Signature;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// A misbehaviour to inject: at its `nth` communication call, a rank does something else.
///
/// @param operation counts only calls of this kind, unless null
/// @param line counts only calls on this line of the scenario, unless 0
public record Fault(Kind kind, int rank, int nth, @Nullable Operation operation, int line) {
  private static final String FORM =
      "write KIND:rank=R[,op=NAME][,line=L][,nth=N], as in skip:rank=2,op=all_reduce";

  /// What the rank does.
  public enum Kind {
    /// Leaves the call out and goes on.
    SKIP,
    /// Stays alive, but makes no further call.
    STALL,
    DIE,
    /// Doubles the call's element count. Only calls that have one are counted.
    SIZE
  }

  /// Reads `skip:rank=2,op=all_reduce,nth=3`.
  public static Fault parse(String text) {
    String[] parts = text.split("[:,]", -1);
    Kind kind = Words.parse(Kind.class, "kind of fault", parts[0]);
    Map<String, String> fields = new HashMap<>();
    for (int i = 1; i < parts.length; i++) {
      String[] field = parts[i].strip().split("=", 2);
      if (field.length < 2
          || !Set.of("rank", "op", "line", "nth").contains(field[0])
          || fields.put(field[0], field[1]) != null) {
        throw malformed(text);
      }
    }
    try {
      String operation = fields.get("op");
      Fault fault =
          new Fault(
              kind,
              Integer.parseInt(fields.getOrDefault("rank", "")),
              Integer.parseInt(fields.getOrDefault("nth", "1")),
              operation == null ? null : Words.parse(Operation.class, "operation", operation),
              Integer.parseInt(fields.getOrDefault("line", "0")));
      if (fault.rank < 0 || fault.nth < 1 || fault.line < 0) {
        throw malformed(text);
      }
      return fault;
    } catch (NumberFormatException _) {
      throw malformed(text);
    }
  }

  private static InputException malformed(String text) {
    return new InputException("`" + text + "` is not a fault; " + FORM);
  }

  boolean counts(int caller, Signature signature, int atLine) {
    return caller == rank
        && (operation == null || operation == signature.operation())
        && (line == 0 || line == atLine)
        && (kind != Kind.SIZE || signature.count() != Signature.UNKNOWN)
        // The rest of the scenario could not run without the communicator.
        && (kind != Kind.SKIP || operation != null || !signature.operation().createsCommunicator());
  }

  @Override
  public String toString() {
    return Words.label(kind)
        + ":rank="
        + rank
        + (operation == null ? "" : ",op=" + operation)
        + (line == 0 ? "" : ",line=" + line)
        + (nth == 1 ? "" : ",nth=" + nth);
  }
}
