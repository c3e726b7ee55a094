package dev.gridlock.diagnostics.lives;

import dev.gridlock.diagnostics.evidence.Emitter;
import dev.gridlock.diagnostics.evidence.Evidence;
import dev.gridlock.diagnostics.evidence.Fact;
import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.diagnostics.evidence.Frames;
import dev.gridlock.diagnostics.evidence.LoggedCalls;
import dev.gridlock.diagnostics.evidence.NcclProcess;
import dev.gridlock.diagnostics.identity.Identities;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/// An error that a process outlives did not end it.
public final class OutlivedErrors {
  /// These stop a communicator's creation, unless NCCL finds another way.
  private static final Set<FactType> OF_CREATION =
      EnumSet.of(
          FactType.SHM_FULL,
          FactType.NVLS_FAILED,
          FactType.MNNVL_FAILED,
          FactType.MEMLOCK,
          FactType.CONNECT_FAILED);

  private OutlivedErrors() {}

  /// Marks the errors after which NCCL's log shows their process going on.
  public static void mark(Evidence evidence, Identities identities) {
    Map<Integer, NcclProcess> logs = new HashMap<>();
    evidence.processes().forEach(process -> logs.put(identities.rank(process), process));
    logs.remove(Emitter.UNKNOWN);
    evidence
        .facts()
        .replaceAll(
            fact -> {
              boolean error =
                  fact.is(FactType.EXCEPTION) || OF_CREATION.stream().anyMatch(fact::is);
              NcclProcess process = error ? logs.get(identities.rank(fact)) : null;
              return process != null
                      && process.first().file().equals(fact.at().file())
                      && wentOn(process, fact)
                  ? fact.as(FactType.OUTLIVED, fact.value())
                  : fact;
            });
  }

  private static boolean wentOn(NcclProcess process, Fact error) {
    LoggedCalls calls = process.calls();
    // PyTorch also shuts down after an exception that nothing caught, but that one has unwound.
    boolean shutDown =
        error.emitter().rank() < 0
            && error.stack() != null
            && !Frames.hasUnwound(error.stack())
            && process.handles().stream()
                .anyMatch(
                    handle ->
                        handle.destroyed != null && handle.destroyed.line() > error.at().line());
    return error.is(FactType.EXCEPTION)
        ? (shutDown || (calls.size() > 0 && calls.line(calls.size() - 1) > error.at().line()))
        : process.handles().stream()
            .anyMatch(
                handle -> handle.completed != null && handle.completed.line() > error.at().line());
  }
}
