package dev.gridlock.app.dryrun;

import java.time.Duration;
import java.util.Map;

/// How a dry run is carried out.
///
/// @param timeout how long ranks may wait for one that is outside every call
/// @param steps of training after which it stops, or 0 for as many as its size allows
/// @param isolated whether it runs in the sandbox
/// @param settings further variables for the job
public record DryRunOptions(
    Duration timeout, int steps, boolean isolated, Map<String, String> settings) {
  public static final DryRunOptions USUAL =
      new DryRunOptions(Duration.ofSeconds(60), 0, true, Map.of());

  /// Small jobs get more, since many a hang comes with the first evaluation or an epoch's end.
  int stepsFor(int ranks) {
    return steps > 0 ? steps : Math.clamp(1024 / ranks, 3, 25);
  }
}
