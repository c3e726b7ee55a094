package dev.gridlock.simulator.sweep;

import dev.gridlock.simulator.Parallel;
import dev.gridlock.simulator.analysis.Analysis;
import dev.gridlock.simulator.engine.Exploration;
import dev.gridlock.simulator.engine.Setup;
import dev.gridlock.simulator.engine.Timing;
import dev.gridlock.simulator.interpreter.Fault;
import dev.gridlock.simulator.layout.Grid;
import dev.gridlock.simulator.layout.Layout;
import dev.gridlock.simulator.layout.Mesh;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Confidence;
import dev.gridlock.simulator.report.Finding;
import dev.gridlock.simulator.scenario.ScenarioException;
import dev.gridlock.simulator.trace.Trace;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// Finds the smallest layout on which a scenario shows the same finding.
public final class Shrinking {
  /// The search is for something that a desktop can run.
  private static final int MAX_RANKS = 128;

  private static final int MAX_TRIES = 50_000;

  /// Once it has simulated this many calls, it starts on no further size.
  private static final long CALL_BUDGET = 20_000_000;

  /// The smallest setup with the finding, if there is one of up to `searched` ranks.
  public record Result(Optional<Setup> setup, int searched) {}

  /// What makes two findings the same: the cause, the lines at which it stands, and how firm it is.
  private record Symptom(Cause cause, Set<Integer> lines, Confidence confidence, boolean nameless) {
    static Symptom of(Finding finding) {
      return new Symptom(
          finding.cause(),
          finding.evidence().stream().map(cited -> cited.at().line()).collect(Collectors.toSet()),
          finding.confidence(),
          finding.culprits().isEmpty());
    }
  }

  private Shrinking() {}

  /// Among equally small layouts, it prefers the original's node size and order.
  public static Result smallest(Setup original, Finding finding) {
    Symptom symptom = Symptom.of(finding);
    int ranks = original.faults().stream().mapToInt(Fault::rank).max().orElse(0);
    int tries = 0;
    LongAdder calls = new LongAdder();
    while (ranks < Math.min(MAX_RANKS, original.ranks() - 1) && calls.sum() < CALL_BUDGET) {
      List<Setup> setups =
          layouts(original.layout(), ranks + 1).limit(MAX_TRIES).map(original::on).toList();
      tries += setups.size();
      if (tries >= MAX_TRIES) {
        break;
      }
      ranks++;
      int first =
          Parallel.map(
                  setups, _ -> 1, setups.size(), setup -> shows(setup, symptom, calls), _ -> {})
              .indexOf(true);
      if (first >= 0) {
        return new Result(Optional.of(setups.get(first)), ranks);
      }
    }
    return new Result(Optional.empty(), ranks);
  }

  /// Whether two findings, on different layouts, are of the same fault.
  public static boolean isSame(Finding one, Finding other) {
    return Symptom.of(one).equals(Symptom.of(other));
  }

  /// The layouts of this size to try, those most like the original first.
  public static Stream<Layout> layouts(Layout like, int ranks) {
    List<Grid> grids = like.grid().reshaped(ranks);
    IntStream nodeSizes =
        IntStream.concat(
            IntStream.of(like.gpusPerNode()),
            IntStream.range(1, Math.min(ranks + 1, like.gpusPerNode())));
    // A clique is to the scenario what a node is without one, so a few nodes stand in for it.
    List<Integer> nodesPerClique = like.clique() == 0 ? List.of(0) : List.of(0, 2);
    return nodeSizes
        .boxed()
        .flatMap(
            gpus ->
                nodesPerClique.stream()
                    .flatMap(
                        nodes ->
                            grids.stream()
                                .map(
                                    grid ->
                                        new Layout(
                                            new Mesh(grid, like.mesh().order()),
                                            gpus,
                                            like.placement(),
                                            nodes * gpus))));
  }

  private static boolean shows(Setup setup, Symptom symptom, LongAdder calls) {
    try {
      Trace trace = Exploration.trace(setup, Timing.NOMINAL, CALL_BUDGET / 1000);
      calls.add(trace.calls().size());
      return !trace.isPlainlyHealthy()
          && Analysis.of(trace).report().findings().stream()
              .map(Symptom::of)
              .anyMatch(symptom::equals);
    } catch (ScenarioException _) {
      // The scenario does not work on a grid this small.
      return false;
    }
  }
}
