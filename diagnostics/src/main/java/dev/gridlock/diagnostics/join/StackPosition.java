package dev.gridlock.diagnostics.join;

import dev.gridlock.diagnostics.evidence.Operations;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Operation;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// The call in which a stack stands.
///
/// @param operation [Operation#SYNC] for any wait whose partners a stack cannot show
/// @param site the frame that made the call
/// @param own whether it is known to be a call of its own, as opposed to a wait for queued
///   collectives
record StackPosition(Operation operation, @Nullable CallSite site, boolean own) {
  private static final Pattern CREATION =
      Pattern.compile(
          "(?i)nccl_?comm\\w{0,20}(?:init|from|create)|(?:init|create|make|setup)\\w{0,20}nccl_?comm|ncclGetUniqueId");
  private static final Pattern MPI = Pattern.compile("(?i)p?mpi_(\\w+)");
  private static final Pattern WAIT = Pattern.compile("(?i)synchronize|^nccl|^wait$");

  /// Null if the stack waits for no other rank.
  static @Nullable StackPosition of(CallSite stack) {
    List<CallSite> outermostFirst = stack.frames().reversed();
    for (CallSite frame : outermostFirst) {
      if (CREATION.matcher(frame.function()).find()) {
        return new StackPosition(Operation.NCCL_INIT, frame.caller(), true);
      }
    }
    for (CallSite frame : outermostFirst) {
      Matcher mpi = MPI.matcher(frame.function());
      if (mpi.matches() && !frame.location().file().endsWith(".py")) {
        String name = mpi.group(1).toLowerCase(Locale.ROOT);
        Operation operation = Operations.named(name);
        boolean collective =
            operation == Operation.COLLECTIVE
                ? name.matches("comm_.*|cart_.*|finalize.*|scan.*")
                : operation.role() == Operation.Role.COLLECTIVE;
        return new StackPosition(collective ? operation : Operation.SYNC, frame.caller(), true);
      }
    }
    for (CallSite frame : outermostFirst) {
      boolean torch = frame.location().file().endsWith("distributed_c10d.py");
      if (torch
          || (WAIT.matcher(frame.function()).find()
              && !frame.location().file().endsWith("threading.py"))) {
        return new StackPosition(
            Operation.SYNC, frame.own(), frame.function().equals("destroy_process_group"));
      }
    }
    return null;
  }

  boolean isCollective() {
    return operation.role() == Operation.Role.COLLECTIVE;
  }
}
