package dev.gridlock.diagnostics.rules;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.simulator.report.Basis;
import dev.gridlock.simulator.report.Candidate;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Doubt;
import dev.gridlock.simulator.trace.Observation;
import java.util.List;
import java.util.Set;

/// Hosts use different networks, which cannot connect to each other.
final class TransportMismatch implements Rule {
  private static ValueGroups sides(RuleContext job) {
    return ValueGroups.of(
        ValueGroups.latest(
            job.all(job.has(FactType.NETWORK) ? FactType.NETWORK : FactType.NETWORK_FOUND)),
        Observation::value);
  }

  @Override
  public List<Candidate> candidates(RuleContext job) {
    ValueGroups sides = sides(job);
    if (sides.count() < 2 || job.progressed()) {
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
        job.blame(
                Cause.TRANSPORT_MISMATCH,
                Basis.REPORTED_FAULT,
                Set.of(Doubt.INFERRED_CAUSE),
                "NCCL's network is " + sides.contrast() + ".",
                culprits,
                sides.cite(),
                "Give every host the same RDMA libraries, devices, plugin and NCCL_IB_DISABLE. To get going now, set NCCL_NET=Socket on all of them.")
            .since(job.onset(sides.sides().getFirst())));
  }
}
