package dev.gridlock.simulator.interpreter;

/// What `isend` and `irecv` return.
final class Request {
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
    return "a request";
  }
}
