package dev.gridlock.simulator.interpreter;

import dev.gridlock.simulator.scenario.code.Instruction;
import dev.gridlock.simulator.scenario.code.Routine;
import dev.gridlock.simulator.scenario.code.ValueException;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.InternTable;
import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import org.jspecify.annotations.Nullable;

/// A chain of function calls in progress. It holds no values, so all ranks that came the same way
/// share one, and with it the sites of the calls that they make.
final class CallStack {
  private static final int MAX_DEPTH = 100;

  final Routine routine;

  /// Where its slots start on a rank's stack.
  final int base;

  /// The instruction that called it.
  final int callIndex;

  final @Nullable CallStack caller;

  private final int depth;
  private final Instruction[] code;
  private final Int2ObjectOpenHashMap<CallStack> callees = new Int2ObjectOpenHashMap<>(2);
  private final Int2IntOpenHashMap sites = new Int2IntOpenHashMap(2);

  /// The top level.
  CallStack(Routine main, Instruction[] code) {
    this(main, code, Calls.NONE, null);
  }

  private CallStack(
      Routine routine, Instruction[] code, int callIndex, @Nullable CallStack caller) {
    this.routine = routine;
    this.code = code;
    this.callIndex = callIndex;
    this.caller = caller;
    this.base = caller == null ? 0 : caller.end();
    this.depth = caller == null ? 0 : caller.depth + 1;
  }

  int end() {
    return base + routine.slots();
  }

  CallStack call(int index, Routine callee) {
    CallStack frame = callees.get(index);
    if (frame == null) {
      if (depth == MAX_DEPTH) {
        throw new ValueException(
            "functions call each other more than " + MAX_DEPTH + " deep",
            "does `" + callee.name() + "` call itself without end?");
      }
      frame = new CallStack(callee, code, index, this);
      // Recursion has too many chains to keep them all.
      if (!isInside(callee)) {
        callees.put(index, frame);
      }
    }
    return frame;
  }

  private boolean isInside(Routine other) {
    return routine.equals(other) || (caller != null && caller.isInside(other));
  }

  /// The number in `table` of the instruction's place, with its callers.
  int site(int index, InternTable<CallSite> table) {
    int site = sites.getOrDefault(index, Calls.NONE);
    if (site == Calls.NONE) {
      site =
          table.intern(
              new CallSite(
                  routine.name(),
                  code[index].at(),
                  caller == null ? null : table.get(caller.site(callIndex, table))));
      sites.put(index, site);
    }
    return site;
  }
}
