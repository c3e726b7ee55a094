package dev.gridlock.diagnostics.rules;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Confidence;
import dev.gridlock.simulator.report.Finding;
import dev.gridlock.simulator.trace.Observation;
import java.util.List;

/// A rank died, and no recorded call shows anyone waiting for it.
final class UnexpectedDeath implements Rule {
  @Override
  public Standing standing() {
    return Standing.FALLBACK;
  }

  @Override
  public List<Finding> findings(RuleContext seen) {
    List<Observation> deaths = seen.all(FactType.DEATH);
    if (deaths.isEmpty()) {
      return List.of();
    }
    return List.of(
        seen.blame(
            Cause.DEAD_RANK,
            Confidence.LIKELY,
            Words.capitalised(RuleContext.who(deaths)) + " " + deaths.getFirst().value() + ".",
            deaths,
            RuleContext.cite(deaths, Observation::value),
            "Fix that error first. The other ranks' timeouts and closed connections follow from it."));
  }
}
