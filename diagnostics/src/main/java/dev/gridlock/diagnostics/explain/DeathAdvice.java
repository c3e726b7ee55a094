package dev.gridlock.diagnostics.explain;

import dev.gridlock.simulator.report.Candidate;
import java.util.List;
import java.util.Map;

/// The fix for the ways of dying that say little by themselves.
final class DeathAdvice {
  private static final List<Map.Entry<String, String>> BY_REASON =
      List.of(
          Map.entry(
              "signal 9",
              "Something outside the process killed it, most often the kernel or a container's limit when the host's memory runs out. Look for `Out of memory` in its host's `dmesg`."),
          Map.entry(
              "device-side assert",
              "A kernel found bad input, most often an index outside an embedding table or a class label out of range. The assertion is printed just above. CUDA_LAUNCH_BLOCKING=1 makes the error appear at the line that causes it."));

  private DeathAdvice() {}

  static String of(Candidate death) {
    return BY_REASON.stream()
        .filter(row -> death.summary().contains(row.getKey()))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElse(death.fix());
  }
}
