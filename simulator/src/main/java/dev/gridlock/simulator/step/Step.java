package dev.gridlock.simulator.step;

import it.unimi.dsi.fastutil.ints.IntList;

/// What a rank does next. Its driver advances it again as each case says.
public sealed interface Step {
  /// The calls from `first` up to, but without, `end` are made and matched.
  ///
  /// A call on the host lane comes alone, and the rank goes on when it has completed. Otherwise the
  /// rank goes on at once: requests are under way, and the calls on a stream form one launch, which
  /// starts when the stream's previous launch has completed and ends when all its calls have.
  record Issue(int first, int end) implements Step {}

  /// The host goes on at once. `call` starts `nanos` after all of `after` have completed; a local
  /// call is then complete. Only a replay of measured times makes this step.
  record Enqueue(int call, IntList after, long nanos) implements Step {}

  /// The host blocks in the local `call`. Complete that when all of `awaited` have completed.
  record Await(int call, IntList awaited) implements Step {}

  /// The host is busy in `call`. Complete that after `nanos`.
  record Compute(int call, long nanos) implements Step {}

  /// All its GPU threads wait, or its host is in a probe or a wait for any request. It goes on when
  /// `Execution.nextWoken` names it.
  record Spin() implements Step {}

  /// The rank is alive but will never make another call.
  record Stall() implements Step {}

  /// The rank has finished or, if `dead`, failed. A dead rank's pending calls never complete.
  record Exit(boolean dead) implements Step {}
}
