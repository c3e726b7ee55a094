package dev.gridlock.diagnostics.rules;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Confidence;
import dev.gridlock.simulator.report.Finding;
import dev.gridlock.simulator.trace.Observation;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Roster;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/// NVSHMEM has no transport between hosts, or no team slot left.
final class NvshmemFaults implements Rule {
  @Override
  public List<Finding> findings(RuleContext seen) {
    List<Finding> findings = new ArrayList<>();
    List<Observation> lacking = seen.all(FactType.PEERMEM_MISSING);
    // Alone, the line only says that one transport is skipped.
    if (!lacking.isEmpty()
        && !seen.progressed()
        && (seen.has(FactType.NVSHMEM_FAILED) || seen.stopped())) {
      List<String> hosts = RuleContext.hosts(lacking);
      IntArrayList ranks = new IntArrayList(RuleContext.ranks(lacking).toArray());
      Roster roster = seen.trace().roster();
      // The module belongs to the host, so all its ranks lack it.
      IntStream.range(0, roster.size())
          .filter(
              rank ->
                  roster.host(rank) >= 0 && hosts.contains(roster.hosts().get(roster.host(rank))))
          .forEach(ranks::add);
      findings.add(
          seen.finding(
              Cause.PEERMEM_MISSING,
              seen.has(FactType.NVSHMEM_FAILED) ? Confidence.PROVEN : Confidence.LIKELY,
              "NVSHMEM cannot reach other hosts, because the kernel module nvidia-peermem is not loaded"
                  + ValueGroups.on(hosts)
                  + ".",
              RankList.sorted(ranks),
              hosts,
              RuleContext.cite(lacking, _ -> "the RDMA transport is skipped"),
              Advice.PEERMEM));
    }
    List<Observation> full = seen.all(FactType.TEAMS_EXHAUSTED);
    if (!full.isEmpty()) {
      String slots = full.getFirst().value();
      findings.add(
          seen.finding(
              Cause.TEAM_EXHAUSTION,
              Confidence.PROVEN,
              "NVSHMEM ran out of " + (slots.isEmpty() ? "" : "its " + slots + " ") + "team slots.",
              RankList.EMPTY,
              List.of(),
              RuleContext.cite(full, _ -> "no slot is left for this team"),
              "Raise NVSHMEM_MAX_TEAMS on all PEs, or destroy teams that are done. With NVLS each team takes 16 slots, unless NVSHMEM_MAX_CTAS sets fewer."));
    }
    return findings;
  }
}
