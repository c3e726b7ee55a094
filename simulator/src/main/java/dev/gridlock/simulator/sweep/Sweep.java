package dev.gridlock.simulator.sweep;

import static java.util.Objects.requireNonNull;

import dev.gridlock.simulator.Parallel;
import dev.gridlock.simulator.analysis.Analysis;
import dev.gridlock.simulator.engine.Exploration;
import dev.gridlock.simulator.report.Ranker;
import dev.gridlock.simulator.report.Report;
import dev.gridlock.simulator.scenario.ScenarioException;
import dev.gridlock.simulator.trace.Ending;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Trace;
import dev.gridlock.simulator.traffic.Estimator;
import dev.gridlock.simulator.traffic.Figures;
import dev.gridlock.simulator.traffic.TimeModel;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;

/// Simulates, analyses and estimates many candidates, on all cores.
public final class Sweep {
  /// Ranks simulated at one time, which bounds the memory. A larger candidate runs alone.
  private static final int RANKS_AT_ONCE = 1 << 19;

  private Sweep() {}

  /// The best comes first; equals keep their order. Layouts that the scenario rejects are left out,
  /// and if that is all of them, the rejection is thrown. Interrupting the thread cancels.
  ///
  /// @param progress told the number of candidates done, from any thread
  public static List<Outcome> run(
      List<Candidate> candidates, TimeModel model, IntConsumer progress) {
    AtomicReference<ScenarioException> rejection = new AtomicReference<>();
    List<Outcome> outcomes =
        Parallel.map(
                candidates,
                candidate -> Math.min(candidate.layout().ranks(), RANKS_AT_ONCE),
                RANKS_AT_ONCE,
                candidate -> {
                  try {
                    return Optional.of(outcome(candidate, model));
                  } catch (ScenarioException.Rejection e) {
                    rejection.set(e);
                    return Optional.<Outcome>empty();
                  }
                },
                progress)
            .stream()
            .flatMap(Optional::stream)
            .sorted(Outcome.BEST_FIRST)
            .toList();
    if (outcomes.isEmpty() && !candidates.isEmpty()) {
      throw requireNonNull(rejection.get());
    }
    return outcomes;
  }

  public static Outcome outcome(Candidate candidate, TimeModel model) {
    Estimator estimator = new Estimator(candidate.layout(), model);
    Trace trace;
    try {
      trace = Exploration.trace(candidate.workload(), estimator, Exploration.BUDGET);
    } catch (ScenarioException.Rejection e) {
      throw e;
    } catch (ScenarioException e) {
      throw new ScenarioException(
          e.location(), e.problem() + ", with " + candidate.layout(), e.help());
    }
    Figures figures = estimator.figures(trace);
    double memory = model.cluster().memoryGiB() * (1L << 30);
    boolean fits = figures.memoryPerRank() <= memory;
    if (candidate.mayCallOtherwise()) {
      return new Outcome(
          candidate,
          Ranker.verdictWithoutFault(Ending.UNKNOWN),
          null,
          RankList.EMPTY,
          figures,
          fits);
    }
    if (trace.isPlainlyHealthy()) {
      return new Outcome(
          candidate,
          Ranker.verdictWithoutFault(trace.ending()),
          null,
          RankList.EMPTY,
          figures,
          fits);
    }
    Report report = Analysis.of(trace).report();
    return new Outcome(
        candidate,
        report.verdict(),
        report.findings().isEmpty() ? null : report.findings().getFirst().cause(),
        report.culprits(),
        figures,
        fits);
  }
}
