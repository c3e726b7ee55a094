package dev.gridlock.simulator.interpreter;

import dev.gridlock.simulator.layout.Layout;
import dev.gridlock.simulator.scenario.Scenario;
import java.util.List;
import java.util.Map;

/// What the interpreter needs to run a scenario.
public interface ScenarioInputs {
  Scenario scenario();

  Layout layout();

  /// Every parameter's value, as `--set` spells it.
  Map<String, String> parameters();

  /// Every parameter's value as the scenario sees it, in the order of declaration.
  Map<String, Object> values();

  List<Fault> faults();
}
