package dev.gridlock.diagnostics.rules;

import static java.util.stream.Collectors.groupingBy;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.simulator.report.Basis;
import dev.gridlock.simulator.report.Candidate;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Doubt;
import dev.gridlock.simulator.trace.Observation;
import dev.gridlock.simulator.trace.RankList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/// RDMA packets are sent and never acknowledged.
final class RdmaUnreachable implements Rule {
  @Override
  public List<Candidate> candidates(RuleContext job) {
    List<Observation> errors = job.all(FactType.RDMA_RETRIES);
    // A dead peer stops acknowledging too.
    if (errors.isEmpty() || job.has(FactType.DEATH)) {
      return List.of();
    }
    boolean linkLocal =
        errors.stream()
            .anyMatch(
                error -> error.at() != null && error.at().excerpt().contains("localGid fe80"));
    // Either end may be at fault, so a host is named only if several others fail to reach it.
    Map<String, List<Observation>> byPeer = errors.stream().collect(groupingBy(Observation::value));
    List<String> hosts =
        RuleContext.hosts(
            job.all(FactType.INTERFACE).stream()
                .filter(
                    setting ->
                        RuleContext.hosts(
                                    byPeer.getOrDefault(
                                        setting.value().substring(setting.value().indexOf(':') + 1),
                                        List.of()))
                                .size()
                            > 1)
                .toList());
    hosts = hosts.size() == 1 ? hosts : List.of();
    return List.of(
        job.candidate(
                Cause.RDMA_UNREACHABLE,
                Basis.REPORTED_FAULT,
                Set.of(Doubt.INFERRED_CAUSE),
                "RDMA traffic from "
                    + RuleContext.who(errors)
                    + " gets no answer"
                    + (hosts.isEmpty() ? "" : " from " + hosts.getFirst())
                    + (linkLocal ? "; it uses a link-local GID, which cannot be routed." : "."),
                RankList.EMPTY,
                hosts,
                RuleContext.cite(errors, _ -> "the adapter gave up after its retries"),
                linkLocal
                    ? "Set NCCL_IB_GID_INDEX to the RoCE v2 entry with an IPv4 address (`show_gids` lists them; often 3), or use NCCL 2.21 or newer, which picks it."
                    : "Test the path with `ib_write_bw` between the hosts, and check ports with `ibstat`, the GID index and any security group. If the job had been running for long, look for a failed link or peer. NCCL_IB_DISABLE=1 confirms it.")
            .since(job.onset(errors)));
  }
}
