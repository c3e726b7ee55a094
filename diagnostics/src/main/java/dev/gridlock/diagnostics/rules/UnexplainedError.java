package dev.gridlock.diagnostics.rules;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Confidence;
import dev.gridlock.simulator.report.Finding;
import dev.gridlock.simulator.trace.Ending;
import dev.gridlock.simulator.trace.Observation;
import java.util.List;
import java.util.stream.Stream;

/// The job ended on an error that no other rule knows.
final class UnexplainedError implements Rule {
  @Override
  public Standing standing() {
    return Standing.LAST_RESORT;
  }

  @Override
  public List<Finding> findings(RuleContext seen) {
    if (seen.has(FactType.WRONG_RESULTS)) {
      return List.of(
          seen.blame(
              Cause.UNEXPLAINED,
              Confidence.PROVEN,
              "The benchmark's collectives gave wrong results.",
              List.of(),
              RuleContext.cite(seen.all(FactType.WRONG_RESULTS), _ -> "its check failed"),
              "Run it again with NCCL_P2P_DISABLE=1, then with NCCL_IB_DISABLE=1, to find the path that corrupts data."));
    }
    if (seen.has(FactType.TRUNCATED) && !seen.progressed()) {
      return List.of(
          seen.blame(
              Cause.COLLECTIVE_MISMATCH,
              Confidence.SUSPECTED,
              "A rank was sent another amount of data than it expected.",
              List.of(),
              RuleContext.cite(seen.all(FactType.TRUNCATED), _ -> "the two ends disagree"),
              "Check that all ranks pass the same sizes, and have the same NCCL version and NCCL_* variables. "
                  + Advice.COLLECT));
    }
    if (seen.trace().ending() != Ending.STOPPED && !seen.brokeOff()) {
      return List.of();
    }
    if (seen.has(FactType.TIMEOUT) || seen.has(FactType.WATCHDOG_STUCK)) {
      List<Observation> timeouts =
          seen.has(FactType.TIMEOUT)
              ? seen.all(FactType.TIMEOUT)
              : seen.all(FactType.WATCHDOG_STUCK);
      return List.of(
          seen.blame(
              Cause.UNEXPLAINED,
              Confidence.SUSPECTED,
              "PyTorch's watchdog fired for "
                  + RuleContext.who(timeouts)
                  + ", and the evidence does not show whom they wait for.",
              List.of(),
              RuleContext.cite(timeouts, _ -> "a rank that reports a timeout is usually a victim"),
              Advice.COLLECT));
    }
    return Stream.of(
            FactType.ERROR,
            FactType.NVSHMEM_FAILED,
            FactType.EXCEPTION,
            FactType.PEER_LOST,
            FactType.EXIT)
        .map(seen::all)
        .filter(errors -> !errors.isEmpty())
        .limit(1)
        .map(
            errors ->
                seen.blame(
                    Cause.UNEXPLAINED,
                    Confidence.SUSPECTED,
                    summary(errors.getFirst()),
                    List.of(),
                    RuleContext.cite(errors.subList(0, 1), _ -> "the first error"),
                    "Start from the first error. " + Advice.COLLECT))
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
