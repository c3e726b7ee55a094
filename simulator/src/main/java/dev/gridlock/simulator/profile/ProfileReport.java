package dev.gridlock.simulator.profile;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.layout.Layout;
import dev.gridlock.simulator.trace.RankList;
import java.util.List;
import java.util.stream.Stream;

/// Everything that Gridlock has to say about how fast a job runs. Times are in seconds.
///
/// @param steps how many were measured, or 0 if none were found and the run counts as one
/// @param stepSeconds the mean step
/// @param replayedSeconds the same from a replay that changes nothing
/// @param findings the costliest first
/// @param onGpu whether the GPUs' work was recorded, and so their idle time
public record ProfileReport(
    Verdict verdict,
    int steps,
    double stepSeconds,
    double replayedSeconds,
    boolean onGpu,
    List<Slowdown> findings,
    List<RankTimes> ranks,
    StepTimeline timeline,
    List<CallTotal> calls,
    List<Estimate> estimates,
    List<String> notes,
    List<String> gaps) {

  /// Whether something holds the job up.
  public enum Verdict {
    BALANCED,
    SLOW,
    INCONCLUSIVE;

    @Override
    public String toString() {
      return Words.label(this);
    }
  }

  /// The step with the measured work, on another cluster or placement.
  public record Estimate(Layout layout, double stepSeconds) {}

  public RankList culprits() {
    return RankList.union(findings().stream().map(Slowdown::culprits).toList());
  }

  /// "a step", or "the run" where no steps were found.
  public String unit() {
    return steps == 0 ? "the run" : "a step";
  }

  /// One sentence for a report without findings.
  public String conclusion() {
    return verdict == Verdict.BALANCED
        ? "No rank holds up the others. "
            + Words.capitalised(unit())
            + " takes "
            + Words.duration(stepSeconds)
            + "."
        : "The recording does not show whether a rank holds up the others.";
  }

  /// What the recording can tell apart.
  public List<Span.Use> uses() {
    return Stream.of(Span.Use.values()).filter(use -> onGpu || use != Span.Use.IDLE).toList();
  }
}
