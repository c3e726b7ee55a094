package dev.gridlock.views.replay;

import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.Trace;

/// The calls that were really made, rank after rank, in one numbering. A call's number here is its
/// slot. Whatever is kept by slot can be read along a rank without jumping about in memory.
public final class CallSlots {
  /// In place of a slot, where there is none.
  static final int NONE = -1;

  private final int[] slots;
  private final int[] firstSlot;
  private final int[] calls;

  CallSlots(Trace trace) {
    slots = new int[trace.calls().size()];
    int ranks = trace.roster().size();
    firstSlot = new int[ranks + 1];
    calls = new int[trace.calls().size()];
    int slot = 0;
    for (int rank = 0; rank < ranks; rank++) {
      for (int position = 0; position < trace.callCount(rank); position++) {
        int call = trace.call(rank, position);
        if (trace.calls().state(call) != CallState.PLANNED) {
          slots[call] = slot;
          calls[slot++] = call;
        }
      }
      firstSlot[rank + 1] = slot;
    }
  }

  public int size() {
    return firstSlot[firstSlot.length - 1];
  }

  public int first(int rank) {
    return firstSlot[rank];
  }

  /// One past the rank's last slot.
  public int end(int rank) {
    return firstSlot[rank + 1];
  }

  public int call(int slot) {
    return calls[slot];
  }

  /// The slot of a call that was made.
  public int slot(int call) {
    return slots[call];
  }
}
