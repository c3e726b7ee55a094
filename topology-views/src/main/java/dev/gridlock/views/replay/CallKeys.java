package dev.gridlock.views.replay;

import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.InternTable;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.Trace;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;

/// A number for each call that it shares with the calls that show as one [RankPosition]: the same
/// operation from the same site, on communicators of the same name.
final class CallKeys {
  private final int[] bySlot;

  @SuppressWarnings("EnumOrdinal") // Only ever held in memory.
  CallKeys(Trace trace, CallSlots lanes) {
    InternTable<String> names = new InternTable<>();
    int[] nameOf =
        trace.communicators().stream().map(Communicator::name).mapToInt(names::intern).toArray();
    long nameCount = nameOf.length + 1L;
    int operations = Operation.values().length;
    Calls calls = trace.calls();
    Long2IntOpenHashMap numbers = new Long2IntOpenHashMap();
    bySlot = new int[lanes.size()];
    for (int call = 0; call < calls.size(); call++) {
      if (calls.state(call) != CallState.PLANNED) {
        int communicator = calls.communicator(call);
        int name = communicator == Communicator.NONE ? nameOf.length : nameOf[communicator];
        long key =
            (calls.siteNumber(call) * nameCount + name) * operations
                + calls.operation(call).ordinal();
        bySlot[lanes.slot(call)] = numbers.computeIfAbsent(key, (long _) -> numbers.size());
      }
    }
  }

  int of(int slot) {
    return bySlot[slot];
  }
}
