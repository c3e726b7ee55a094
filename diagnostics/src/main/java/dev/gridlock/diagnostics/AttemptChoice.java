package dev.gridlock.diagnostics;

import static java.util.Objects.requireNonNull;

import dev.gridlock.diagnostics.attempts.Attempts;
import dev.gridlock.diagnostics.evidence.Emitter;
import dev.gridlock.diagnostics.evidence.Evidence;
import dev.gridlock.diagnostics.evidence.Fact;
import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.simulator.report.Verdict;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.simulator.trace.Observation;
import dev.gridlock.simulator.trace.Trace;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.Function;

/// Chooses the job or attempt that a report is about: the first that went wrong, or else the first
/// that never ended, or else the last.
final class AttemptChoice {
  private AttemptChoice() {}

  /// @param lastOnly whether the last attempt is stuck now, so that no earlier one matters
  static Trace choose(
      List<Evidence> attempts,
      boolean lastOnly,
      Function<Evidence, Trace> join,
      Function<Trace, Verdict> judge) {
    int last = attempts.size() - 1;
    if (last == 0) {
      return join.apply(attempts.getFirst());
    }
    List<Location> starts = attempts.stream().map(Attempts::start).toList();
    int chosen = last;
    Trace trace = null;
    int gravest = -1;
    Verdict ofLast = null;
    for (int number = lastOnly ? last : 0;
        number <= last;
        number = gravest == 2 && number < last ? last : number + 1) {
      if (Thread.currentThread().isInterrupted()) {
        throw new CancellationException();
      }
      Trace next = join.apply(attempts.get(number));
      ofLast = judge.apply(next);
      int gravity = gravity(ofLast);
      if (gravity > gravest || gravest == 0) {
        chosen = number;
        trace = next;
        gravest = gravity;
      }
    }
    String gap =
        "The input holds "
            + attempts.size()
            + " attempts. This is attempt "
            + (chosen + 1)
            + ", from "
            + starts.get(chosen)
            + " on: "
            + (lastOnly
                ? "the one that is stuck."
                : List.of("the last.", "the first that never ended.", "the first that went wrong.")
                    .get(gravest));
    boolean recovered =
        gravest == 2
            && ofLast == Verdict.HEALTHY
            && !attempts.getLast().has(FactType.FINISHED)
            && Attempts.isRestart(attempts.get(chosen), attempts.getLast());
    return requireNonNull(trace)
        .with(
            List.of(gap),
            recovered
                ? List.of(
                    Fact.of(FactType.RECOVERED, "", Emitter.NOBODY, starts.getLast())
                        .observed(Observation.NO_RANK, ""))
                : List.of());
  }

  private static int gravity(Verdict verdict) {
    return switch (verdict) {
      case HEALTHY -> 0;
      case INCONCLUSIVE -> 1;
      case HANG, FAILURE -> 2;
    };
  }
}
