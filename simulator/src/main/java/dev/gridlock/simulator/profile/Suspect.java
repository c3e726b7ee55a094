package dev.gridlock.simulator.profile;

import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.timeline.Activity;
import dev.gridlock.simulator.trace.RankList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Time that stands out, and what a replay would take away. Only that replay shows if it matters.
///
/// @param ranks those that spend the time; for [Pattern#PAUSES], all that pause at all
/// @param resource null for a link
/// @param nanos how much it is in a step, for one of the ranks
/// @param difference what they do that the others do not, where the recording shows that
/// @param detail for a link, a sentence on its times; for pauses, the steps that have one
record Suspect(
    Pattern pattern,
    Cause cause,
    RankList ranks,
    @Nullable Resource resource,
    Savings savings,
    double nanos,
    @Nullable Difference difference,
    String detail) {

  boolean isHeavyByDesign() {
    return pattern == Pattern.ROLE && cause == Cause.IMBALANCE;
  }

  /// Time in which a host leaves no span may also be a wait that the profiler does not record.
  boolean isCertainlyWork() {
    return pattern != Pattern.PAUSES
        && (resource != Resource.HOST
            || (difference != null && difference.activity().type() != Activity.Type.UNRECORDED));
  }

  /// This one, with the other's savings too.
  Suspect with(Suspect other) {
    return new Suspect(
        pattern,
        cause,
        ranks,
        resource,
        Savings.sum(List.of(savings, other.savings)),
        nanos,
        difference,
        detail);
  }

  /// How it stands out.
  enum Pattern {
    /// In nearly every step, against ranks that make the same calls.
    STEADY(0.04),
    /// Against ranks that make other calls, such as the other stages of a pipeline.
    ROLE(0.08),
    /// Now and then.
    PAUSES(0.1),
    /// Against transfers of the same kind and size between other ranks.
    LINK(0.05);

    /// The part of a step that it must cost to be a finding. Looser comparisons must show more.
    final double leastCost;

    Pattern(double leastCost) {
      this.leastCost = leastCost;
    }
  }
}
