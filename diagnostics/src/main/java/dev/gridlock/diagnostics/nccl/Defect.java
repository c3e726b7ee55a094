package dev.gridlock.diagnostics.nccl;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.report.Doubt;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// A known fault of some releases of NCCL on some platform: one row of [Defects].
///
/// @param gpus words of which the GPU's model must have one; empty for any GPU
/// @param from the first release that has it, or null if that is not known
/// @param fixed the first release without it, or null if there is none
/// @param needs what else must hold
/// @param when settings of which one must be in force; empty for any
/// @param workarounds settings of which any one works around it, the best first
/// @param doubts what speaks against a matching job failing; null if that depends on the program
/// @param cues words in a log or a stack that show the symptom
/// @param allClear words in a log that show that the program works around it
public record Defect(
    String id,
    List<String> gpus,
    @Nullable Release from,
    @Nullable Release fixed,
    Set<Need> needs,
    List<Assignment> when,
    List<Assignment> workarounds,
    @Nullable Set<Doubt> doubts,
    String symptom,
    String remedy,
    String verified,
    String guessed,
    String source,
    List<String> cues,
    List<String> allClear) {
  /// A trait of the hosts.
  public enum Need {
    RDMA,
    ARM,
    MIXED_CPUS,
    MIXED_GPUS
  }

  /// `NCCL_PROTO=^LL128`.
  public record Assignment(String name, String value) {
    /// Whether `actual`, which is empty for an unset variable, means the same.
    public boolean isMetBy(String actual) {
      Parameter parameter = Parameter.named(name);
      return parameter == null
          ? value.equals(actual)
          : parameter.meaning(value).equals(parameter.meaning(actual));
    }

    @Override
    public String toString() {
      return name + "=" + value;
    }
  }

  public boolean affects(Release release) {
    return (from == null || !release.isBefore(from)) && (fixed == null || release.isBefore(fixed));
  }

  /// Goes by whole words, so that `GB10` is not found in `GB100`.
  public boolean affects(String model) {
    String words = words(model);
    return gpus.isEmpty() || gpus.stream().map(Defect::words).anyMatch(words::contains);
  }

  private static String words(String text) {
    return " " + text.toUpperCase(Locale.ROOT).replace('-', ' ').strip() + " ";
  }

  /// "NCCL 2.30.3 has a known defect on GB10: ...", without a full stop.
  public String describe(Release release) {
    return "NCCL "
        + release
        + " has a known defect"
        + (gpus.isEmpty() ? "" : " with the " + Words.series(gpus, "or"))
        + ": "
        + symptom.replaceFirst("\\.$", "");
  }

  /// How far the row can be trusted, a sentence or two for each degree.
  public List<String> provenance() {
    return Stream.of("Verified: " + verified, "Guessed: " + guessed, "Source: " + source)
        .filter(sentence -> !sentence.endsWith(": "))
        .toList();
  }
}
