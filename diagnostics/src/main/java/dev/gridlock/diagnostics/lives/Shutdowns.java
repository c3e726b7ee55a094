package dev.gridlock.diagnostics.lives;

import dev.gridlock.diagnostics.evidence.Evidence;
import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.diagnostics.evidence.LoggedCalls;
import dev.gridlock.diagnostics.evidence.LoggedCommunicator;
import dev.gridlock.diagnostics.evidence.NcclProcess;
import dev.gridlock.diagnostics.identity.Identities;
import dev.gridlock.diagnostics.input.NaturalOrder;
import dev.gridlock.simulator.trace.Location;
import java.util.BitSet;
import java.util.Objects;

/// Finds in NCCL's logs the ranks that ended in order.
final class Shutdowns {
  /// Up to about this version of NCCL, PyTorch ended even a healthy job by aborting.
  private static final String DESTROYS_SINCE = "2.26";

  private Shutdowns() {}

  /// A process has finished if the last thing it did was to destroy its largest communicator.
  static BitSet finished(Evidence evidence, Identities identities) {
    boolean destroys =
        evidence.facts(FactType.VERSION).stream()
            .anyMatch(version -> NaturalOrder.compare(version.value(), DESTROYS_SINCE) >= 0);
    BitSet finished = new BitSet();
    for (NcclProcess process : evidence.processes()) {
      LoggedCalls calls = process.calls();
      int lastCreation =
          process.handles().stream()
              .map(LoggedCommunicator::created)
              .filter(Objects::nonNull)
              .mapToInt(Location::line)
              .max()
              .orElse(0);
      int lastUse = Math.max(lastCreation, calls.size() == 0 ? 0 : calls.line(calls.size() - 1));
      int largest = process.largest();
      process.handles().stream()
          .filter(
              handle ->
                  handle.size == largest
                      && handle.destroyed != null
                      && handle.destroyed.line() > lastUse
                      && !(destroys && handle.destroyed.excerpt().contains("Abort COMPLETE")))
          .mapToInt(handle -> identities.rank(process, handle))
          .filter(rank -> rank >= 0)
          .forEach(finished::set);
    }
    return finished;
  }
}
