package dev.gridlock.diagnostics.rules;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.report.Basis;
import dev.gridlock.simulator.report.Candidate;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Doubt;
import dev.gridlock.simulator.trace.Observation;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/// A process died whose rank is not known.
final class UnexpectedDeath implements Rule {

  @Override
  public List<Candidate> candidates(RuleContext job) {
    List<Observation> deaths = job.all(FactType.DEATH);
    if (deaths.isEmpty() || !RuleContext.ranks(deaths).isEmpty()) {
      return List.of();
    }
    return List.of(
        job.blame(
                Cause.DEAD_RANK,
                Basis.DEATH,
                Set.of(Doubt.INFERRED_CAUSE),
                Words.capitalised(RuleContext.who(deaths)) + " " + deaths.getFirst().value() + ".",
                deaths,
                RuleContext.cite(deaths, Observation::value),
                "Fix that error first." + consequences(job))
            .since(job.onset(deaths)));
  }

  private static String consequences(RuleContext job) {
    List<String> seen =
        Stream.of(FactType.TIMEOUT, FactType.PEER_LOST)
            .filter(job::has)
            .map(type -> type == FactType.TIMEOUT ? "timeouts" : "closed connections")
            .toList();
    return seen.isEmpty()
        ? ""
        : " The other ranks' " + Words.series(seen, "and") + " follow from it.";
  }
}
