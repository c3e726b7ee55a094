package dev.gridlock.diagnostics.rules;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.simulator.report.Basis;
import dev.gridlock.simulator.report.Candidate;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Doubt;
import dev.gridlock.simulator.trace.Observation;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Roster;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/// NVSHMEM has no transport between hosts, or no team slot left.
final class NvshmemFaults implements Rule {
  @Override
  public List<Candidate> candidates(RuleContext job) {
    List<Candidate> candidates = new ArrayList<>();
    List<Observation> lacking = job.all(FactType.PEERMEM_MISSING);
    // Alone, the line only says that one transport is skipped.
    if (!lacking.isEmpty()
        && !job.progressed()
        && (job.has(FactType.NVSHMEM_FAILED) || job.stopped())) {
      List<String> hosts = RuleContext.hosts(lacking);
      IntArrayList ranks = new IntArrayList(RuleContext.ranks(lacking).toArray());
      Roster roster = job.trace().roster();
      // The module belongs to the host, so all its ranks lack it.
      IntStream.range(0, roster.size())
          .filter(
              rank ->
                  roster.host(rank) >= 0 && hosts.contains(roster.hosts().get(roster.host(rank))))
          .forEach(ranks::add);
      candidates.add(
          job.candidate(
                  Cause.PEERMEM_MISSING,
                  Basis.REPORTED_FAULT,
                  job.has(FactType.NVSHMEM_FAILED) ? Set.of() : Set.of(Doubt.INFERRED_CAUSE),
                  "NVSHMEM cannot reach other hosts, because the kernel module nvidia-peermem is not loaded"
                      + ValueGroups.on(hosts)
                      + ".",
                  RankList.sorted(ranks),
                  hosts,
                  RuleContext.cite(lacking, _ -> "the RDMA transport is skipped"),
                  Advice.PEERMEM)
              .since(job.onset(lacking)));
    }
    List<Observation> full = job.all(FactType.TEAMS_EXHAUSTED);
    if (!full.isEmpty()) {
      String slots = full.getFirst().value();
      candidates.add(
          job.candidate(
                  Cause.TEAM_EXHAUSTION,
                  Basis.REPORTED_FAULT,
                  Set.of(),
                  "NVSHMEM ran out of "
                      + (slots.isEmpty() ? "" : "its " + slots + " ")
                      + "team slots.",
                  RankList.EMPTY,
                  List.of(),
                  RuleContext.cite(full, _ -> "no slot is left for this team"),
                  "Raise NVSHMEM_MAX_TEAMS on all PEs, or destroy teams that are done. With NVLS each team takes 16 slots, unless NVSHMEM_MAX_CTAS sets fewer.")
              .since(job.onset(full)));
    }
    return candidates;
  }
}
