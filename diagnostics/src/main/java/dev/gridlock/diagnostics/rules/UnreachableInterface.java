package dev.gridlock.diagnostics.rules;

import static java.util.stream.Collectors.toSet;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.diagnostics.host.Nic;
import dev.gridlock.simulator.report.Basis;
import dev.gridlock.simulator.report.Candidate;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Citation;
import dev.gridlock.simulator.report.Doubt;
import dev.gridlock.simulator.trace.Observation;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/// Some hosts advertise an address that the others cannot reach.
final class UnreachableInterface implements Rule {
  private static String address(Observation setting) {
    return setting.value().substring(setting.value().indexOf(':') + 1);
  }

  /// Netmasks are not logged. Two bytes are a cautious guess at one network.
  private static String network(Observation setting) {
    return address(setting).replaceFirst("^(\\d+\\.\\d+)\\..*", "$1").replaceFirst(":.*", "");
  }

  @Override
  public List<Candidate> candidates(RuleContext job) {
    List<Observation> errors = job.all(FactType.CONNECT_FAILED);
    List<Observation> interfaces = job.all(FactType.INTERFACE);
    boolean severalHosts = RuleContext.hosts(interfaces).size() > 1;
    List<Observation> virtual =
        interfaces.stream()
            .filter(setting -> severalHosts && Nic.looksLocal(setting.value()))
            .toList();
    List<Observation> odd =
        virtual.isEmpty()
            ? ValueGroups.of(interfaces, UnreachableInterface::network).minority()
            : virtual;
    boolean silent =
        !virtual.isEmpty()
            && virtual.size() < interfaces.size()
            && job.stopped()
            && !job.has(FactType.INIT_COMPLETE);
    // A peer that has died refuses connections too.
    boolean refused =
        errors.stream()
            .allMatch(error -> error.at() != null && error.at().excerpt().contains("refused"));
    boolean explained =
        job.has(FactType.DEATH)
            || (refused
                && odd.isEmpty()
                && (job.has(FactType.INIT_COMPLETE) || job.has(FactType.TIMEOUT)));
    if (job.progressed() || explained || (errors.isEmpty() && !silent)) {
      return List.of();
    }
    Set<String> targets = errors.stream().map(Observation::value).collect(toSet());
    List<Observation> named =
        interfaces.stream().filter(setting -> targets.contains(address(setting))).toList();
    boolean elsewhere =
        ValueGroups.of(interfaces, UnreachableInterface::network).count() > 1
            && named.size() < interfaces.size();
    List<Observation> culprits = odd.isEmpty() && elsewhere ? named : odd;
    List<Citation> evidence =
        new ArrayList<>(
            RuleContext.cite(
                culprits, setting -> "peers are told to connect to " + address(setting)));
    evidence.addAll(RuleContext.cite(errors, _ -> "the connection fails"));
    return List.of(
        job.blame(
                Cause.WRONG_INTERFACE,
                errors.isEmpty() ? Basis.CIRCUMSTANCE : Basis.REPORTED_FAULT,
                culprits.isEmpty() || errors.isEmpty()
                    ? Set.of(Doubt.CIRCUMSTANTIAL)
                    : Set.of(Doubt.INFERRED_CAUSE),
                culprits.isEmpty()
                    ? "Ranks cannot connect to each other at the addresses that NCCL chose."
                    : "NCCL chose "
                        + culprits.getFirst().value().replaceFirst(":", " (")
                        + ") for "
                        + RuleContext.who(culprits)
                        + ", which the other hosts cannot reach.",
                culprits,
                evidence,
                "Set NCCL_SOCKET_IFNAME on every host to the interface of the network that all share (`ip -br address` lists them), and let the firewall pass TCP on it.")
            .since(job.onset(errors)));
  }
}
