package dev.gridlock.app.workbench.document;

import dev.gridlock.runtime.Agreement;
import dev.gridlock.runtime.Run;
import dev.gridlock.runtime.RunOptions;
import dev.gridlock.runtime.Runner;
import dev.gridlock.runtime.driver.Progress;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.analysis.Analysis;
import dev.gridlock.simulator.engine.Exploration;
import dev.gridlock.simulator.engine.Setup;
import dev.gridlock.simulator.engine.Simulator;
import dev.gridlock.simulator.layout.Layout;
import dev.gridlock.simulator.scenario.Scenario;
import dev.gridlock.simulator.scenario.code.Parameter;
import dev.gridlock.simulator.trace.Origin;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.views.picture.Labels;
import dev.gridlock.views.replay.Moment;
import dev.gridlock.views.replay.Playback;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/// A script as it stood at one instant, ready to be simulated or run on any thread.
public record Simulation(String file, String text, Overrides overrides) {

  /// What came of it.
  ///
  /// @param parameters those that the text declares
  /// @param account how a real run went, or empty for a prediction
  record Result(Playback playback, List<Parameter> parameters, String account) {}

  static Simulation of(Script script) {
    return new Simulation(script.name().getValue(), script.text().get(), script.overrides().get());
  }

  /// Some ranks' variables at a moment. Keeping them would slow every edit down, so they take a
  /// simulation of their own.
  public static Map<Integer, Map<String, String>> variables(Moment moment, RankList ranks) {
    if (!(moment.trace().origin() instanceof Origin.Scripted origin)) {
      return Map.of();
    }
    Playback playback = moment.playback();
    Map<Integer, Integer> positions = new HashMap<>();
    for (int rank : ranks.toArray()) {
      int first = playback.lanes().first(rank);
      int latest = playback.steps().latest(first, playback.lanes().end(rank), moment.step());
      positions.put(rank, moment.isEnd() ? Integer.MAX_VALUE : Math.max(0, latest - first));
    }
    return Simulator.variables(Setup.of(origin), positions);
  }

  Result predict() {
    Setup setup = setup();
    return new Result(
        OpenedContent.playback(Exploration.trace(setup)), setup.scenario().parameters(), "");
  }

  /// The prediction gives the run its order of messages and something to agree with, and the
  /// progress bar its length.
  Result execute(Consumer<BackgroundTask.Status> progress) {
    Setup setup = setup();
    Analysis predicted = Analysis.of(Exploration.trace(setup));
    int calls = predicted.trace().calls().size();
    Run run =
        Runner.run(
            Setup.of((Origin.Scripted) predicted.trace().origin()),
            RunOptions.DEFAULT,
            state -> progress.accept(status(state, calls)));
    Playback observed = OpenedContent.playback(run.trace());
    String account =
        "Ran on the "
            + run.backend()
            + " backend: "
            + run.description()
            + ". "
            + new Agreement(predicted.report(), observed.report())
            + (run.data().elements() == 0
                ? ""
                : " "
                    + Words.count(run.data().elements(), "received element")
                    + " checked, "
                    + Words.number(run.data().wrong())
                    + " wrong.");
    return new Result(observed, setup.scenario().parameters(), account);
  }

  private static BackgroundTask.Status status(Progress state, int calls) {
    String text =
        state.backend()
            + ": "
            + Words.count(state.callsCompleted(), "call")
            + " done, "
            + Words.count(state.waiting().size(), "rank")
            + " waiting";
    long quiet = state.quiet().toMillis();
    return new BackgroundTask.Status(
        quiet < 200
            ? text
            : text + ", no progress for " + Labels.duration(state.quiet().toNanos(), 100_000_000),
        Math.min(1, (double) state.callsCompleted() / Math.max(1, calls)));
  }

  /// An edit may have removed a parameter that the user had set.
  private Setup setup() {
    Scenario scenario = Scenario.compile(file, text);
    Map<String, String> values = new HashMap<>(overrides.parameters());
    values.keySet().retainAll(scenario.parameters().stream().map(Parameter::name).toList());
    Layout layout = overrides.layout().resolve(scenario.defaults());
    return new Setup(scenario, layout, values).withFaults(overrides.faults());
  }
}
