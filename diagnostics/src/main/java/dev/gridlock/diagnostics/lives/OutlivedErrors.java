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
import java.util.stream.Stream;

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

  private static final Set<FactType> OF_ANY_TIME =
      EnumSet.of(FactType.ERROR, FactType.OTHER_ERROR, FactType.FAULT);

  /// An error of an unknown process is compared with this many logs.
  private static final int FEW = 8;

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
                  Stream.concat(OF_CREATION.stream(), OF_ANY_TIME.stream()).anyMatch(fact::is)
                      || fact.is(FactType.EXCEPTION);
              NcclProcess process = error ? logs.get(identities.rank(fact)) : null;
              if (error
                  && process == null
                  && fact.is(FactType.OTHER_ERROR)
                  && logs.values().stream()
                      .filter(log -> log.first().file().equals(fact.at().file()))
                      .limit(FEW)
                      .anyMatch(log -> wentOn(log, fact))) {
                return fact.as(FactType.OUTLIVED, fact.value());
              }
              return process != null
                      && process.first().file().equals(fact.at().file())
                      && wentOn(process, fact)
                  ? fact.as(FactType.OUTLIVED, fact.is(FactType.EXCEPTION) ? fact.value() : "")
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
    boolean called = calls.size() > 0 && calls.line(calls.size() - 1) > error.at().line();
    boolean created =
        process.handles().stream()
            .anyMatch(
                handle -> handle.completed != null && handle.completed.line() > error.at().line());
    if (error.is(FactType.EXCEPTION)) {
      return called || shutDown;
    }
    // The host thread goes on queueing calls after NCCL's own threads have failed.
    return created || (called && error.is(FactType.OTHER_ERROR));
  }
}
