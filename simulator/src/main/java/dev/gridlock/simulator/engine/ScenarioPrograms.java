package dev.gridlock.simulator.engine;

import dev.gridlock.simulator.scenario.code.Instruction;
import dev.gridlock.simulator.scenario.code.Program;
import dev.gridlock.simulator.scenario.code.ValueException;
import dev.gridlock.simulator.scenario.code.Values;
import dev.gridlock.simulator.trace.Decisions;
import dev.gridlock.simulator.trace.Observation;
import dev.gridlock.simulator.trace.Origin;
import dev.gridlock.simulator.trace.RankState;
import dev.gridlock.simulator.trace.TeamSlots;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// A scenario's ranks, and what they share.
final class ScenarioPrograms implements RankPrograms {
  /// A blocked rank plans at most this many calls ahead, and all ranks together about the second.
  private static final int PLAN_PER_RANK = 256;

  private static final int PLAN_IN_ALL = 4_000_000;

  final Setup setup;
  final Recording recording;
  final Instruction[] code;
  final List<Object> parameters;
  final Decisions decisions;
  final Handles handles;
  final Budget budget = new Budget();
  final HostResults results;
  final Communication communication;

  // Each is null unless the scenario has such calls.
  final @Nullable Teams teams;
  final @Nullable Signalling signalling;
  private final Machine[] machines;
  private @Nullable TeamSlots teamSlots;

  /// `roomy` gives NVSHMEM far more team slots than the scenario asks for.
  ScenarioPrograms(Setup setup, Recording recording, boolean roomy) {
    Program program = setup.scenario().program();
    this.setup = setup;
    this.recording = recording;
    this.code = program.code().toArray(new Instruction[0]);
    this.parameters = List.copyOf(setup.values().values());
    this.decisions = new Decisions(program.branches());
    this.handles = new Handles(setup.layout(), recording.communicators);
    this.machines = new Machine[setup.ranks()];
    this.teams = program.usesTeams() ? new Teams(setup.layout(), recording, handles, roomy) : null;
    this.signalling = program.usesMemory() ? new Signalling(this) : null;
    this.results = new HostResults(recording, handles, machines, teams);
    this.communication =
        new Communication(
            new CallMaker(setup.faults(), recording, budget, signalling != null), this);
    Frame top = new Frame(program.main(), code);
    int slots = program.usualSlots();
    for (int rank = 0; rank < machines.length; rank++) {
      machines[rank] = new Machine(this, rank, top, slots);
    }
  }

  @Override
  public Step advance(int rank) {
    Machine machine = machines[rank];
    budget.startTurn();
    if (teams != null && teams.mustExit(rank)) {
      return die(machine, "exited with status 255, because no slot was left to duplicate a team");
    }
    if (signalling != null) {
      signalling.abandon();
      Step step = signalling.kernels.step(rank);
      if (step != null) {
        return step;
      }
    }
    try {
      return machine.run();
    } catch (ValueException e) {
      // A mistake that has nothing to do with the team shows again in the run with more room.
      if (teams != null && teams.wasRefused(rank)) {
        return die(machine, "went on without the team that it was refused");
      }
      throw machine.mistake(e);
    }
  }

  private Step die(Machine machine, String reason) {
    return recording.die(machine.rank, reason, communication.maker.site(machine));
  }

  @Override
  public void deliver(int match) {
    results.deliver(match);
  }

  @Override
  public void conclude() {
    recording.gaps.addAll(communication.maker.unusedFaults());
    teamSlots = teams == null ? null : teams.usage(() -> Simulator.teamsWithRoom(setup));
    int window = Math.clamp(PLAN_IN_ALL / machines.length, 4, PLAN_PER_RANK);
    for (Machine machine : machines) {
      decisions.setPath(machine.rank, machine.path);
      if (setup.keepVariables()) {
        machine
            .variables()
            .forEach(
                (name, value) ->
                    recording.observe(
                        Observation.Kind.VARIABLE, machine.rank, name, Values.show(value), null));
      }
    }
    for (Machine machine : machines) {
      if (recording.roster.state(machine.rank) == RankState.BLOCKED) {
        plan(machine, window);
      }
    }
  }

  /// Lets a blocked rank go on alone, until it needs a result that it cannot know.
  private void plan(Machine machine, int window) {
    int end = recording.calls.size() + window;
    machine.startPlanning();
    budget.startPlan(window);
    if (signalling != null) {
      signalling.abandon();
      signalling.kernels.plan(machine.rank);
    }
    try {
      Step step;
      do {
        step = machine.run();
      } while (recording.calls.size() < end
          && !(step instanceof Step.Exit || step instanceof Step.Stall));
    } catch (ValueException _) {
      // The plan ends here. If this is a real mistake, it shows once the hang is repaired.
    }
  }

  @Override
  public Origin origin(String engine) {
    return new Origin.Scripted(
        setup.scenario().file(),
        setup.scenario().text(),
        setup.layout(),
        setup.parameters(),
        setup.faults().stream().map(Fault::toString).toList(),
        engine);
  }

  @Override
  public @Nullable TeamSlots teamSlots() {
    return teamSlots;
  }

  @Override
  public Decisions decisions() {
    return decisions;
  }
}
