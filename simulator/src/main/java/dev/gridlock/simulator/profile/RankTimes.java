package dev.gridlock.simulator.profile;

import java.util.Map;

/// Where one rank's mean step goes, in seconds.
///
/// @param waitingCaused the waiting of all ranks in a step that goes back to this rank
public record RankTimes(int rank, Map<Span.Use, Double> seconds, double waitingCaused) {
  public double seconds(Span.Use use) {
    return seconds.getOrDefault(use, 0.0);
  }

  public double total() {
    return seconds.values().stream().mapToDouble(Double::doubleValue).sum();
  }
}
