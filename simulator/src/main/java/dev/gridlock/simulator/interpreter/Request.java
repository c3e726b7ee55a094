package dev.gridlock.simulator.interpreter;

import dev.gridlock.simulator.scenario.syntax.Constant;
import dev.gridlock.simulator.trace.Calls;

/// What `isend` and `irecv` return.
final class Request {
  /// What a call on a stream returns, so that `wait` can tell it from `None` and refuse it.
  static final Request QUEUED = new Request(Calls.NONE, Constant.NONE);

  final int call;

  /// The value that is sent or, once it has arrived, the one received.
  Object value;

  /// Whether the trace shows that the host has waited for it.
  boolean acknowledged;

  Request(int call, Object value) {
    this.call = call;
    this.value = value;
  }

  @Override
  public String toString() {
    return call == Calls.NONE ? "a queued NCCL call" : "a request";
  }
}
