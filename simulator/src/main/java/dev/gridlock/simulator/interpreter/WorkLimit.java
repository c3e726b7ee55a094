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
  private static final long FULL_HEAP = Runtime.getRuntime().maxMemory() / 5 * 4;
  private static final String HELP =
      "is this loop endless? A few rounds show the same hang as millions";

  private final IntColumn callsOfRank = new IntColumn();
  private long spent;
  private long limit;
  private long nextCheck;
  private long nextCollection = FULL_HEAP;

  /// A turn lasts until the rank makes a call.
  void startTurn() {
    limit = Math.min(IN_ALL, spent + PER_TURN);
    spend(0);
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
      checkMemory();
    }
  }

  /// A heap that is nearly full is collected over and over, for minutes, before Java gives up.
  private void checkMemory() {
    Runtime java = Runtime.getRuntime();
    if (java.totalMemory() - java.freeMemory() < nextCollection) {
      return;
    }
    System.gc();
    long live = java.totalMemory() - java.freeMemory();
    if (live > FULL_HEAP) {
      throw new ValueException(
          "the ranks need more than the "
              + Words.bytes(java.maxMemory())
              + " of memory that Gridlock may use",
          "use shorter lists or fewer ranks, or allow more with GRIDLOCK_JAVA_OPTIONS=-Xmx64g");
    }
    nextCollection = Math.max(FULL_HEAP, live + java.maxMemory() / 20);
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
      checkMemory();
    }
    if (callsSoFar >= CALLS_IN_ALL) {
      throw new ValueException(
          "the ranks have made more than " + Words.count(CALLS_IN_ALL, "call") + " in all", HELP);
    }
  }
}
