package dev.gridlock.simulator.interpreter;

import dev.gridlock.simulator.scenario.syntax.Constant;

/// What a non-blocking call returns, and a call on a stream.
final class Request {

  final int call;

  /// What the rank brings to the call.
  Object offered = Constant.NONE;

  /// What a wait returns for it.
  Object value;

  /// Whether a wait has taken it.
  boolean acknowledged;

  Request(int call, Object value) {
    this.call = call;
    this.value = value;
  }

  @Override
  public String toString() {
    return "a request";
  }
}
