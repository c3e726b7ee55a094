package dev.gridlock.simulator.analysis;

import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.engine.Setup;
import dev.gridlock.simulator.engine.Simulator;
import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.ordering.StaleRead;
import dev.gridlock.simulator.ordering.StaleReads;
import dev.gridlock.simulator.ordering.StuckBarriers;
import dev.gridlock.simulator.report.Candidate;
import dev.gridlock.simulator.scenario.Scenario;
import dev.gridlock.simulator.teams.TeamExhaustion;
import dev.gridlock.simulator.trace.Origin;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Trace;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/// What goes wrong in a scenario's teams and kernels, apart from ranks that wait for each other.
public final class DeviceFindings {
  private final List<Candidate> roots;
  private final List<StaleRead> staleReads;

  public DeviceFindings(Trace trace, Matching matching) {
    Optional<Candidate> stuck = StuckBarriers.in(trace);
    this.roots = Stream.concat(TeamExhaustion.in(trace).stream(), stuck.stream()).toList();
    this.staleReads = StaleReads.in(trace, matching, text -> simulate(trace, text));
  }

  private static Optional<Trace> simulate(Trace like, String text) {
    if (!(like.origin() instanceof Origin.Scripted origin)) {
      return Optional.empty();
    }
    try {
      return Optional.of(
          Simulator.simulate(
              new Setup(
                  Scenario.compile(origin.file(), text), origin.layout(), origin.parameters())));
    } catch (InputException _) {
      return Optional.empty();
    }
  }

  public List<StaleRead> staleReads() {
    return staleReads;
  }

  /// All findings. What the waiting says about ranks that are at fault here is only a consequence.
  List<Candidate> mergedWith(List<Candidate> ofWaiting) {
    RankList known = RankList.union(roots.stream().map(Candidate::culprits).toList());
    List<Candidate> findings = new ArrayList<>(roots);
    ofWaiting.stream()
        .filter(finding -> roots.isEmpty() || !finding.culprits().without(known).isEmpty())
        .forEach(findings::add);
    staleReads.forEach(stale -> findings.add(stale.candidate()));
    return findings;
  }
}
