package dev.gridlock.simulator.ordering;

import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.Strength;
import dev.gridlock.simulator.trace.Strength.Reach;
import dev.gridlock.simulator.trace.Strength.Semantics;
import dev.gridlock.simulator.trace.Trace;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/// A trace's threads and signals: all that is the same whatever their orders and scopes.
record Protocol(Trace trace, Matching matching, Threads threads, SeenSignals seenSignals) {
  private static final Strength RELEASE = new Strength(Semantics.RELEASE, Reach.SYSTEM);
  private static final Strength ACQUIRE = new Strength(Semantics.ACQUIRE, Reach.SYSTEM);
  private static final Strength FULL_FENCE = new Strength(Semantics.ACQ_REL, Reach.SYSTEM);
  private static final Strength FULL_BARRIER = new Strength(Semantics.ACQ_REL, Reach.GPU);

  static Protocol of(Trace trace, Matching matching) {
    Threads threads = new Threads(trace);
    return new Protocol(trace, matching, threads, new SeenSignals(trace, threads));
  }

  static Strength strongest(Operation operation) {
    return switch (operation) {
      case SIGNAL -> RELEASE;
      case WAIT_SIGNAL -> ACQUIRE;
      case FENCE -> FULL_FENCE;
      case GRID_BARRIER -> FULL_BARRIER;
      default -> Strength.NONE;
    };
  }

  Calls calls() {
    return trace.calls();
  }

  /// The calls that were really made, in the order of the trace.
  IntStream made() {
    return IntStream.range(0, calls().size())
        .filter(call -> calls().state(call) != CallState.PLANNED);
  }

  Strength written(int call) {
    return threads.access(call).strength();
  }

  /// The strength that shows what the program means: every signal orders, and needs no fence.
  Strength intended(int call) {
    Operation operation = calls().operation(call);
    return operation == Operation.FENCE ? Strength.NONE : strongest(operation);
  }

  /// Whether each write is ordered before its read if the calls have these strengths.
  ///
  /// @param pairs a write, then its read, and so on, in the order of the reads
  boolean orders(IntList pairs, IntFunction<Strength> strengths) {
    Causality causality = new Causality(this, strengths);
    int next = 0;
    for (int call = 0; next < pairs.size(); call++) {
      if (calls().state(call) != CallState.PLANNED) {
        causality.advance(call);
      }
      for (; next < pairs.size() && pairs.getInt(next + 1) == call; next += 2) {
        if (!causality.precedes(pairs.getInt(next), call)) {
          return false;
        }
      }
    }
    return true;
  }
}
