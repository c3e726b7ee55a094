package dev.gridlock.diagnostics.rules;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.report.Basis;
import dev.gridlock.simulator.report.Candidate;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Doubt;
import dev.gridlock.simulator.trace.Ending;
import dev.gridlock.simulator.trace.Observation;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/// The job ended on an error that no other rule knows.
final class UnexplainedError implements Rule {

  @Override
  public List<Candidate> candidates(RuleContext job) {
    if (job.has(FactType.WRONG_RESULTS)) {
      return List.of(
          job.blame(
              Cause.UNEXPLAINED,
              Basis.CIRCUMSTANCE,
              Set.of(),
              "The benchmark's collectives gave wrong results.",
              List.of(),
              RuleContext.cite(job.all(FactType.WRONG_RESULTS), _ -> "its check failed"),
              "Run it again with NCCL_P2P_DISABLE=1, then with NCCL_IB_DISABLE=1, to find the path that corrupts data."));
    }
    if (job.trace().ending() != Ending.STOPPED && !job.brokeOff()) {
      return List.of();
    }
    if (job.has(FactType.TIMEOUT) || job.has(FactType.WATCHDOG_STUCK)) {
      List<Observation> timeouts =
          job.has(FactType.TIMEOUT) ? job.all(FactType.TIMEOUT) : job.all(FactType.WATCHDOG_STUCK);
      return List.of(
          job.blame(
              Cause.UNEXPLAINED,
              Basis.SYMPTOM,
              Set.of(Doubt.CIRCUMSTANTIAL),
              Words.capitalised(RuleContext.who(timeouts))
                  + " timed out, and the evidence does not show whom they waited for.",
              List.of(),
              RuleContext.cite(timeouts, _ -> "a rank that reports a timeout is usually a victim"),
              Advice.collect(job)));
    }
    return Stream.of(
            FactType.ERROR,
            FactType.NVSHMEM_FAILED,
            FactType.EXCEPTION,
            FactType.PEER_LOST,
            FactType.EXIT)
        .map(job::all)
        .filter(errors -> !errors.isEmpty())
        .limit(1)
        .map(
            errors ->
                job.blame(
                    Cause.UNEXPLAINED,
                    Basis.SYMPTOM,
                    Set.of(Doubt.CIRCUMSTANTIAL),
                    summary(errors.getFirst()),
                    List.of(),
                    RuleContext.cite(errors.subList(0, 1), _ -> "the first error"),
                    "Start from the first error. " + Advice.collect(job)))
        .toList();
  }

  private static String summary(Observation error) {
    boolean warning = error.name().equals(FactType.ERROR.code()) && !error.value().isEmpty();
    return warning
        ? "The job ended after NCCL warned: `"
            + error.value().substring(0, Math.min(120, error.value().length()))
            + "`."
        : "The job ended on an error whose cause the evidence does not show.";
  }
}
