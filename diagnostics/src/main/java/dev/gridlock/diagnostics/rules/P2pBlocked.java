package dev.gridlock.diagnostics.rules;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.simulator.report.Basis;
import dev.gridlock.simulator.report.Candidate;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Citation;
import dev.gridlock.simulator.report.Doubt;
import dev.gridlock.simulator.trace.Observation;
import dev.gridlock.simulator.trace.RankList;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/// Direct copies between GPUs over PCIe silently go nowhere, as when ACS or the IOMMU redirects
/// them. NCCL reports nothing: the job starts, and its very first collective never ends.
final class P2pBlocked implements Rule {

  @Override
  public List<Candidate> candidates(RuleContext job) {
    // NCCL reads instead of writing only across NVLink.
    List<Observation> paths =
        job.all(FactType.P2P).stream().filter(path -> !path.value().endsWith("/read")).toList();
    boolean nvlink =
        job.all(FactType.NVLINK).stream().anyMatch(matrix -> matrix.value().equals("NV"));
    boolean first =
        job.all(FactType.TIMEOUT).stream().allMatch(timeout -> timeout.value().matches("1?"));
    boolean acs = job.has(FactType.ACS);
    boolean stuck =
        job.has(FactType.TIMEOUT) || job.has(FactType.STANDSTILL) || job.has(FactType.CANCELLED);
    boolean alone =
        RuleContext.hosts(job.all(FactType.PID)).size() == 1
            && job.all(FactType.TIMEOUT).stream().anyMatch(timeout -> timeout.value().equals("1"));
    if (job.progressed()
        || paths.isEmpty()
        || nvlink
        || !first
        || !(acs || (stuck && (alone || job.has(FactType.NVLINK))))) {
      return List.of();
    }
    List<String> hosts =
        RuleContext.hosts(job.all(FactType.ACS)).isEmpty()
            ? RuleContext.hosts(paths)
            : RuleContext.hosts(job.all(FactType.ACS));
    List<Citation> evidence =
        new ArrayList<>(RuleContext.cite(job.all(FactType.ACS), _ -> "ACS is on at this bridge"));
    evidence.addAll(RuleContext.cite(paths, _ -> "the GPUs copy to each other directly"));
    evidence.addAll(
        RuleContext.cite(job.all(FactType.TIMEOUT), _ -> "the first operation never ends"));
    return List.of(
        job.candidate(
            Cause.P2P_BLOCKED,
            Basis.CIRCUMSTANCE,
            acs && stuck ? Set.of(Doubt.INFERRED_CAUSE) : Set.of(Doubt.CIRCUMSTANTIAL),
            "Direct copies between the GPUs"
                + ValueGroups.on(hosts)
                + " do not get through PCIe"
                + (acs ? ", where ACS is switched on." : "."),
            RankList.EMPTY,
            hosts,
            evidence,
            Advice.ACS));
  }
}
