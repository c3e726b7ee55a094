package dev.gridlock.simulator.interpreter;

import dev.gridlock.simulator.trace.Calls;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;

/// The calls made so far inside a `with group():`.
final class CallGroup {
  final int first;
  final IntList requests = new IntArrayList();
  int depth;

  /// The stream that its NCCL calls share, or the host lane before the first.
  int lane = Calls.HOST;

  CallGroup(int first) {
    this.first = first;
  }
}
