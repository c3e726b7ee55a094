package dev.gridlock.simulator.trace;

import dev.gridlock.simulator.layout.Layout;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// What produced a trace. It titles a report and lets a scenario run again; no rule depends on it.
public sealed interface Origin {
  /// A scenario, simulated or executed.
  ///
  /// @param parameters every parameter's value, as `--set` would spell it
  /// @param faults the injected faults, as `--fault` would spell them
  /// @param schedule the order of messages that it took, as `--schedule` would spell it
  /// @param engine [#SIMULATOR], or the backend that ran it
  record Scripted(
      String file,
      String text,
      Layout layout,
      Map<String, String> parameters,
      List<String> faults,
      String schedule,
      String engine)
      implements Origin {
    public static final String SIMULATOR = "simulator";
  }

  /// What a real job left behind.
  ///
  /// @param paths the files, folders and archives, as the user named them
  /// @param dryRun what ran, if it was a dry run
  record Captured(List<String> paths, @Nullable DryRun dryRun) implements Origin {
    public Captured(List<String> paths) {
      this(paths, null);
    }
  }

  /// Null unless a dry run produced the trace.
  default @Nullable DryRun dryRun() {
    return null;
  }
}
