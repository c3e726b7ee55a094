package dev.gridlock.diagnostics.rules;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Confidence;
import dev.gridlock.simulator.report.Finding;
import dev.gridlock.simulator.trace.Observation;
import java.util.List;

/// Hosts use different networks, which cannot connect to each other.
final class TransportMismatch implements Rule {
  private static ValueGroups sides(RuleContext seen) {
    return ValueGroups.of(
        ValueGroups.latest(
            seen.all(seen.has(FactType.NETWORK) ? FactType.NETWORK : FactType.NETWORK_FOUND)),
        Observation::value);
  }

  @Override
  public List<Finding> findings(RuleContext seen) {
    ValueGroups sides = sides(seen);
    if (sides.count() < 2 || seen.progressed()) {
      return List.of();
    }
    // Sockets are what NCCL falls back to when something is missing.
    List<Observation> culprits =
        sides.minority().isEmpty()
            ? sides.sides().stream()
                .flatMap(List::stream)
                .filter(network -> network.value().equals("Socket"))
                .toList()
            : sides.minority();
    return List.of(
        seen.blame(
            Cause.TRANSPORT_MISMATCH,
            Confidence.LIKELY,
            "NCCL's network is " + sides.contrast() + ".",
            culprits,
            sides.cite(),
            "Give every host the same RDMA libraries, devices, plugin and NCCL_IB_DISABLE. To get going now, set NCCL_NET=Socket on all of them."));
  }
}
