package dev.gridlock.simulator.interpreter;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.scenario.code.ValueException;
import dev.gridlock.simulator.trace.IntColumn;
import java.util.concurrent.CancellationException;

/// Stops a scenario that loops for ever. Work is counted in loop rounds, function calls and list
/// items.
public final class WorkLimit {
  private static final long PER_TURN = 20_000_000;
  private static final long IN_ALL = 500_000_000;
  private static final int PER_PLANNED_CALL = 16;
  private static final int CALLS_PER_RANK = 1_000_000;
  private static final int CALLS_IN_ALL = 40_000_000;
  private static final long BETWEEN_INTERRUPT_CHECKS = 100_000;

  private static final String HELP =
      "is this loop endless? A few rounds show the same hang as millions";

  private final IntColumn callsOfRank = new IntColumn();
  private final HeapLimit heap = new HeapLimit();
  private long spent;
  private long limit;
  private long nextCheck;

  /// A turn lasts until the rank makes a call.
  void startTurn(int rank, int ranks) {
    heap.startTurn(rank, ranks, spent);
    limit = Math.min(IN_ALL, spent + PER_TURN);
    spend(0);
  }

  long spentAsCalls() {
    return spent / PER_PLANNED_CALL;
  }

  void startPlan(int calls) {
    limit = spent + (long) calls * PER_PLANNED_CALL;
  }

  void spend(long work) {
    spent += work;
    if (work > 0 && spent > limit) {
      throw limit == IN_ALL
          ? new ValueException(
              "the ranks have run more than " + Words.count(IN_ALL, "round") + " in all", HELP)
          : new ValueException(
              "this has run " + Words.count(PER_TURN, "round") + " without communicating", HELP);
    }
    if (spent >= nextCheck) {
      nextCheck = spent + BETWEEN_INTERRUPT_CHECKS;
      checkInterrupt();
      heap.check();
    }
  }

  public static void checkInterrupt() {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancellationException();
    }
  }

  void spendCall(int rank, int callsSoFar) {
    if (callsOfRank.add(rank, 1) > CALLS_PER_RANK) {
      throw new ValueException(
          "one rank has made more than " + Words.count(CALLS_PER_RANK, "call"), HELP);
    }
    if (callsSoFar % BETWEEN_INTERRUPT_CHECKS == BETWEEN_INTERRUPT_CHECKS - 1) {
      heap.check();
    }
    if (callsSoFar >= CALLS_IN_ALL) {
      throw new ValueException(
          "the ranks have made more than " + Words.count(CALLS_IN_ALL, "call") + " in all", HELP);
    }
  }
}
