package dev.gridlock.simulator.traffic;

import dev.gridlock.simulator.trace.Operation;

/// How an operation uses the network, which decides its latency.
public enum Algorithm {
  /// A ring or a tree, up and down again.
  REDUCTION,
  /// Once round a ring.
  RING,
  /// A message to each peer.
  DIRECT;

  public static Algorithm of(Operation operation) {
    return switch (operation) {
      case ALL_REDUCE, BARRIER -> REDUCTION;
      case ALL_TO_ALL, GATHER, SCATTER, NEIGHBOR_EXCHANGE, SEND, RECV -> DIRECT;
      default -> RING;
    };
  }
}
