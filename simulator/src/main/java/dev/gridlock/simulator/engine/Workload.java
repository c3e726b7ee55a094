package dev.gridlock.simulator.engine;

/// What the ranks of an [Execution] do: a scenario, or the calls that a real job recorded.
public sealed interface Workload permits Setup, Replay, TimedReplay {
  int ranks();
}
