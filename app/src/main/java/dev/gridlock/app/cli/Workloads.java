package dev.gridlock.app.cli;

import dev.gridlock.app.Source;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.engine.Exploration;
import dev.gridlock.simulator.engine.Replay;
import dev.gridlock.simulator.engine.Setup;
import dev.gridlock.simulator.engine.Timing;
import dev.gridlock.simulator.engine.Workload;
import dev.gridlock.simulator.trace.Origin;
import dev.gridlock.simulator.trace.Trace;
import java.util.List;

/// Turns the SOURCE and LAYOUT of `simulate` and `run` into something to execute.
final class Workloads {
  private Workloads() {}

  /// A scenario's trace runs its scenario again; a real job's has its recorded calls replayed.
  static Workload of(Source source, LayoutOptions layout, Console console) {
    Workload workload = asGiven(source, console);
    if (workload instanceof Setup setup) {
      return layout.one(setup);
    }
    if (!layout.isEmpty()) {
      throw new InputException(
          "a real job's calls are replayed as they were recorded; to try them on another placement or cluster, use `gridlock sweep`");
    }
    return workload;
  }

  static Workload asGiven(Source source, Console console) {
    if (source instanceof Source.Script script) {
      return Setup.of(script.scenario());
    }
    Trace trace = recorded(source, console);
    return trace.origin() instanceof Origin.Scripted origin ? Setup.of(origin) : new Replay(trace);
  }

  /// Simulates, unless there is a record: what was observed beats what a replay would predict.
  static Trace trace(Source source, LayoutOptions layout, Console console) {
    return trace(source, layout, Exploration.BUDGET, console);
  }

  static Trace trace(Source source, LayoutOptions layout, long budget, Console console) {
    boolean asRecorded = !(source instanceof Source.Script) && layout.isEmpty();
    return asRecorded
        ? recorded(source, console)
        : Exploration.trace(of(source, layout, console), Timing.NOMINAL, budget);
  }

  static Trace recorded(Source source, Console console) {
    return switch (source) {
      case Source.Saved saved -> saved.trace();
      case Source.Evidence evidence -> DiagnoseCommand.read(List.of(evidence.path()), console);
      case Source.Script _ -> throw new InputException("a scenario holds no recorded calls");
    };
  }
}
