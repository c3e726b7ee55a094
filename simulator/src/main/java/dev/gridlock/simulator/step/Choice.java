package dev.gridlock.simulator.step;

import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Schedule;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.function.IntConsumer;

/// A call whose outcome can depend on timing: a receive, a probe, or a wait for any request. Its
/// options are numbers: the ranks whose messages it can take, or positions among its requests.
public final class Choice {
  public final int call;

  /// Of a wait for any: a call for each position, or [Calls#NONE] for an inactive request.
  public final IntList requests;

  /// False for a call that names its source, and has at most one option.
  public final boolean wildcard;

  /// Told the send that a probe has seen, or the position that a wait returns.
  final IntConsumer result;

  int option = Schedule.OPEN;
  int message = Calls.NONE;
  int decidedAt = Calls.NONE;

  Choice(int call, IntList requests, boolean wildcard, IntConsumer result) {
    this.call = call;
    this.requests = requests;
    this.wildcard = wildcard;
    this.result = result;
  }

  public boolean isWait() {
    return !requests.isEmpty();
  }

  /// The send or the request that it has taken.
  public int message() {
    return message;
  }

  /// How many calls had been made when it was decided.
  public int decidedAt() {
    return decidedAt;
  }
}
