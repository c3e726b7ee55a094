package dev.gridlock.views.whatif;

import dev.gridlock.simulator.analysis.Analysis;
import dev.gridlock.simulator.engine.Exploration;
import dev.gridlock.simulator.engine.Setup;
import dev.gridlock.simulator.sweep.Candidate;
import dev.gridlock.simulator.sweep.Outcome;
import dev.gridlock.simulator.sweep.Sweep;
import dev.gridlock.simulator.traffic.TimeModel;
import dev.gridlock.views.replay.Playback;

/// A layout with all that is shown of it beside another.
public record ComparedLayout(Outcome outcome, Playback playback) {
  /// Simulates, which may take long.
  public static ComparedLayout of(Setup setup, TimeModel model) {
    Analysis analysis = Analysis.of(Exploration.trace(setup));
    return new ComparedLayout(
        Sweep.outcome(Candidate.of(setup), model), new Playback(analysis, analysis.report()));
  }
}
