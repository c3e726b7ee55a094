package dev.gridlock.app;

import dev.gridlock.diagnostics.Diagnosis;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.scenario.Scenario;
import dev.gridlock.simulator.store.TraceFile;
import dev.gridlock.simulator.trace.Trace;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/// What a path that the user names holds.
public sealed interface Source {
  /// A scenario.
  record Script(Scenario scenario) implements Source {}

  /// A trace written by `--save`.
  record Saved(Trace trace) implements Source {}

  /// Logs, dumps and stacks of a real job, which have not been read yet.
  record Evidence(Path path) implements Source {}

  /// Goes by content, except that a `.grid` file is a scenario even when it is a broken one.
  static Source of(Path path) {
    if (TraceFile.recognises(path)) {
      return new Saved(TraceFile.load(path));
    }
    if (Diagnosis.describesHosts(path)) {
      throw new InputException(path + " describes hosts, not a job; `gridlock check` reads it");
    }
    if (path.toString().equals("-") || Files.isDirectory(path)) {
      return new Evidence(path);
    }
    if (!Files.isRegularFile(path)
        || path.toString().toLowerCase(Locale.ROOT).matches(".*\\.(grid|py)")) {
      return new Script(Scenario.load(path));
    }
    try {
      return new Script(Scenario.load(path));
    } catch (InputException _) {
      return new Evidence(path);
    }
  }
}
