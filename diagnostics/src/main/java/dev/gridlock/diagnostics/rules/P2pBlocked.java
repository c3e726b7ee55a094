package dev.gridlock.diagnostics.rules;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Citation;
import dev.gridlock.simulator.report.Confidence;
import dev.gridlock.simulator.report.Finding;
import dev.gridlock.simulator.trace.Observation;
import dev.gridlock.simulator.trace.RankList;
import java.util.ArrayList;
import java.util.List;

/// Direct copies between GPUs over PCIe silently go nowhere, as when ACS or the IOMMU redirects
/// them. NCCL reports nothing: the job starts, and its very first collective never ends.
final class P2pBlocked implements Rule {
  @Override
  public Standing standing() {
    return Standing.LAST_RESORT;
  }

  @Override
  public List<Finding> findings(RuleContext seen) {
    // NCCL reads instead of writing only across NVLink.
    List<Observation> paths =
        seen.all(FactType.P2P).stream().filter(path -> !path.value().endsWith("/read")).toList();
    boolean nvlink =
        seen.all(FactType.NVLINK).stream().anyMatch(matrix -> matrix.value().equals("NV"));
    boolean first =
        seen.all(FactType.TIMEOUT).stream().allMatch(timeout -> timeout.value().matches("1?"));
    boolean acs = seen.has(FactType.ACS);
    boolean stuck =
        seen.has(FactType.TIMEOUT) || seen.has(FactType.STANDSTILL) || seen.has(FactType.CANCELLED);
    boolean alone =
        RuleContext.hosts(seen.all(FactType.PID)).size() == 1
            && seen.all(FactType.TIMEOUT).stream().anyMatch(timeout -> timeout.value().equals("1"));
    if (seen.progressed()
        || paths.isEmpty()
        || nvlink
        || !first
        || !(acs || (stuck && (alone || seen.has(FactType.NVLINK))))) {
      return List.of();
    }
    List<String> hosts =
        RuleContext.hosts(seen.all(FactType.ACS)).isEmpty()
            ? RuleContext.hosts(paths)
            : RuleContext.hosts(seen.all(FactType.ACS));
    List<Citation> evidence =
        new ArrayList<>(RuleContext.cite(seen.all(FactType.ACS), _ -> "ACS is on at this bridge"));
    evidence.addAll(RuleContext.cite(paths, _ -> "the GPUs copy to each other directly"));
    evidence.addAll(
        RuleContext.cite(seen.all(FactType.TIMEOUT), _ -> "the first operation never ends"));
    return List.of(
        seen.finding(
            Cause.P2P_BLOCKED,
            acs && stuck ? Confidence.LIKELY : Confidence.SUSPECTED,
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
