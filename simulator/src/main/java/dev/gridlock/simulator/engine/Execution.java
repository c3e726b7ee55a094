package dev.gridlock.simulator.engine;

import dev.gridlock.simulator.interpreter.ScenarioPrograms;
import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.step.Choices;
import dev.gridlock.simulator.step.RankPrograms;
import dev.gridlock.simulator.step.Recording;
import dev.gridlock.simulator.step.Step;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Ending;
import dev.gridlock.simulator.trace.Observation;
import dev.gridlock.simulator.trace.RankState;
import dev.gridlock.simulator.trace.Roster;
import dev.gridlock.simulator.trace.Schedule;
import dev.gridlock.simulator.trace.Trace;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// One run of a workload. It turns each rank's program into calls and records them; its driver
/// decides when they complete. Not thread-safe: a driver with threads holds one lock around it.
public final class Execution {
  private final Recording recording;
  private final RankPrograms programs;

  public Execution(Workload workload) {
    this(workload, false, null);
  }

  /// `ampleSlots` gives NVSHMEM far more team slots than the scenario asks for.
  Execution(Workload workload, boolean ampleSlots, Choices.@Nullable Listener listener) {
    switch (workload) {
      case Setup setup -> {
        recording = new Recording(Roster.of(setup.layout()), setup.schedule(), listener);
        programs =
            new ScenarioPrograms(
                setup, recording, ampleSlots, () -> Simulator.runWithAmpleSlots(setup));
      }
      case Replay replay -> {
        recording =
            new Recording(replay.trace().roster().withoutStates(), replay.schedule(), listener);
        programs = new ReplayPrograms(replay, recording);
      }
      case TimedReplay replay -> {
        recording = new Recording(replay.roster().withoutStates(), Schedule.NONE, listener);
        programs = replay.programs().apply(recording);
      }
    }
  }

  public Roster roster() {
    return recording.roster;
  }

  /// The calls so far. The driver marks each with [#complete].
  public Calls calls() {
    return recording.calls;
  }

  public Matching matching() {
    return recording.matching;
  }

  public List<Communicator> communicators() {
    return recording.communicators;
  }

  /// Runs the rank up to its next step. A mistake in the scenario throws a `ScenarioException`.
  ///
  /// @param now the time at which its calls are made, above 0
  public Step advance(int rank, long now) {
    recording.now = now;
    Step step = programs.advance(rank);
    if (step instanceof Step.Exit exit) {
      recording.roster.setState(rank, exit.dead() ? RankState.DEAD : RankState.FINISHED);
    } else if (step instanceof Step.Stall) {
      recording.roster.setState(rank, RankState.RUNNING);
    }
    return step;
  }

  public void complete(int call, long time) {
    recording.calls.complete(call, time);
    if (recording.calls.lane(call) != Calls.HOST) {
      recording.choices.changed(recording.calls.rank(call));
    }
  }

  public IntList pendingUpTo(int call) {
    return recording.pendingUpTo(call);
  }

  Recording recording() {
    return recording;
  }

  /// A rank that can go on after a [Step.Spin], or [Calls#NONE]. Ask after each [#advance] and
  /// [#complete].
  public int nextWoken() {
    return recording.woken.isEmpty() ? Calls.NONE : recording.woken.dequeueInt();
  }

  RankPrograms programs() {
    return programs;
  }

  /// Hands the members of a full match their results: a new communicator, a reduced value. Call it
  /// once for each match that ends, before any of its ranks goes on.
  public void deliver(int match) {
    programs.deliver(match);
  }

  /// Records that a rank was lost from outside. `reason` completes "Rank 3 ...".
  public void kill(int rank, String reason) {
    recording.die(rank, reason, null);
  }

  public void observe(Observation observation) {
    recording.observations.add(observation);
  }

  /// Ends the run. A rank that is inside a call is blocked, unless that call is a `compute`.
  ///
  /// @param engine [Origin.Scripted#SIMULATOR], or the backend's name
  /// @param ending how the run ended if some rank has not finished
  public Trace finish(String engine, Ending ending) {
    recording.settleStates(recording.roster);
    boolean finished = haveAllFinished();
    recording.choices.conclude();
    programs.conclude();
    return trace(engine, finished ? Ending.PROGRESSED : ending, recording.roster);
  }

  boolean haveAllFinished() {
    return roster().ranksThatAre(RankState.FINISHED).size() == roster().size();
  }

  /// The trace so far. It shares the calls, so it is valid only until the run goes on.
  public Trace snapshot(String engine) {
    return trace(engine, Ending.UNKNOWN, recording.settleStates(recording.roster.withoutStates()));
  }

  private Trace trace(String engine, Ending ending, Roster roster) {
    return new Trace(
        programs.origin(engine),
        ending,
        roster,
        recording.communicators,
        recording.calls,
        programs.decisions(),
        recording.observations,
        recording.gaps,
        programs.teamSlots());
  }
}
