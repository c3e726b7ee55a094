package dev.gridlock.simulator.engine;

import static java.util.Objects.requireNonNull;

import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.interpreter.Fault;
import dev.gridlock.simulator.interpreter.ScenarioInputs;
import dev.gridlock.simulator.layout.Layout;
import dev.gridlock.simulator.layout.LayoutChoices;
import dev.gridlock.simulator.scenario.Scenario;
import dev.gridlock.simulator.scenario.code.Parameter;
import dev.gridlock.simulator.trace.Origin;
import dev.gridlock.simulator.trace.Schedule;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/// A scenario with everything that it needs to run.
///
/// @param parameters every parameter's value, as `--set` spells it; defaults are filled in
public record Setup(
    Scenario scenario,
    Layout layout,
    Map<String, String> parameters,
    List<Fault> faults,
    Schedule schedule)
    implements Workload, ScenarioInputs {
  public Setup {
    List<String> declared = scenario.parameters().stream().map(Parameter::name).toList();
    for (String name : parameters.keySet()) {
      if (!declared.contains(name)) {
        throw new InputException(
            scenario.file()
                + " has no parameter `"
                + name
                + "`; "
                + Words.suggestion(name, declared));
      }
    }
    Map<String, String> complete = new LinkedHashMap<>();
    for (Parameter parameter : scenario.parameters()) {
      String given = parameters.get(parameter.name());
      complete.put(
          parameter.name(),
          Parameter.spell(given == null ? parameter.fallback() : parameter.parse(given)));
    }
    parameters = Collections.unmodifiableMap(complete);
    if (!schedule.isEmpty() && schedule.choices().lastKey() >= layout.ranks()) {
      throw new InputException(
          "the schedule names rank "
              + schedule.choices().lastKey()
              + ", but the job has ranks 0 to "
              + (layout.ranks() - 1));
    }
    faults = List.copyOf(faults);
    for (Fault fault : faults) {
      if (fault.rank() >= layout.ranks()) {
        throw new InputException(
            "the fault `"
                + fault
                + "` names a rank that the job lacks: it has ranks 0 to "
                + (layout.ranks() - 1));
      }
    }
  }

  public Setup(Scenario scenario, Layout layout, Map<String, String> parameters) {
    this(scenario, layout, parameters, List.of(), Schedule.NONE);
  }

  /// The scenario on its own default layout and parameters.
  public static Setup of(Scenario scenario) {
    return new Setup(scenario, LayoutChoices.NONE.resolve(scenario.defaults()), Map.of());
  }

  /// The setup from which a trace was made.
  public static Setup of(Origin.Scripted origin) {
    return new Setup(
        Scenario.compile(origin.file(), origin.text()),
        origin.layout(),
        origin.parameters(),
        origin.faults().stream().map(Fault::parse).toList(),
        Schedule.parse(origin.schedule()));
  }

  @Override
  public Map<String, Object> values() {
    Map<String, Object> values = new LinkedHashMap<>();
    scenario
        .parameters()
        .forEach(
            parameter ->
                values.put(
                    parameter.name(),
                    parameter.parse(requireNonNull(parameters.get(parameter.name())))));
    return values;
  }

  /// Whether the scenario has NVSHMEM teams or calls on GPU memory.
  public boolean usesTeamsOrMemory() {
    return scenario.program().usesTeams() || scenario.program().usesMemory();
  }

  /// Like every change to what the ranks do, it drops the schedule.
  public Setup on(Layout other) {
    return new Setup(scenario, other, parameters, faults, Schedule.NONE);
  }

  public Setup with(String parameter, String value) {
    Map<String, String> changed = new HashMap<>(parameters);
    changed.put(parameter, value);
    return new Setup(scenario, layout, changed, faults, Schedule.NONE);
  }

  public Setup withFaults(List<Fault> injected) {
    return new Setup(scenario, layout, parameters, injected, Schedule.NONE);
  }

  @Override
  public Setup withSchedule(Schedule forced) {
    return new Setup(scenario, layout, parameters, faults, forced);
  }

  @Override
  public int ranks() {
    return layout.ranks();
  }
}
