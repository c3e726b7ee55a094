package dev.gridlock.simulator.report;

import dev.gridlock.simulator.trace.RankList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// One root cause at one place.
///
/// @param summary one sentence that stands on its own
/// @param culprits in rising order; empty when the evidence names nobody
/// @param victims the ranks that wait directly for this fault. Other stuck ranks are bystanders.
/// @param evidence the most telling place first
/// @param explanation how the waiting comes about, a sentence for each step
/// @param diff a culprit's calls beside a peer's, where they differ
public record Finding(
    Cause cause,
    Confidence confidence,
    String summary,
    RankList culprits,
    List<String> culpritHosts,
    RankList victims,
    List<Citation> evidence,
    List<String> explanation,
    String fix,
    @Nullable CallDiff diff)
    implements RootCause {
  public Finding {
    culpritHosts = List.copyOf(culpritHosts);
    evidence = List.copyOf(evidence);
    explanation = List.copyOf(explanation);
  }
}
