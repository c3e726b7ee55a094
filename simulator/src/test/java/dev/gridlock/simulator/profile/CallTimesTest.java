package dev.gridlock.simulator.profile;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.timeline.Profile;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Decisions;
import dev.gridlock.simulator.trace.Ending;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.Origin;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Roster;
import dev.gridlock.simulator.trace.Signature;
import dev.gridlock.simulator.trace.Trace;
import java.util.List;
import org.junit.jupiter.api.Test;

/// Recordings of calls alone, as of an MPI program.
class CallTimesTest {
  private static final long MILLI = 1_000_000;
  private static final int RANKS = 4;

  private final Calls calls = new Calls();

  /// Each rank posts a ring exchange, works, and waits. Its send ends only once the receiver waits.
  /// An all-reduce follows. Rank 2 works `delay` longer, and rank 3's clock is an hour ahead.
  private ProfileReport ring(long delay) {
    for (int rank = 0; rank < RANKS; rank++) {
      long skew = rank == 3 ? 3_600_000 * MILLI : 0;
      for (int step = 0; step < 10; step++) {
        long start = skew + MILLI + step * (51 * MILLI + delay);
        long waits = start + 50 * MILLI + (rank == 2 ? delay : 0);
        long done = start + 50 * MILLI + (rank == 1 || rank == 2 ? delay : 0) + 10_000;
        calls.setPeer(
            add(rank, Operation.RECV, Calls.REQUEST, 6, start, done), (rank + RANKS - 1) % RANKS);
        calls.setPeer(
            add(rank, Operation.SEND, Calls.REQUEST, 7, start + 1000, done), (rank + 1) % RANKS);
        add(rank, Operation.WAIT, Calls.HOST, 9, waits, done);
        add(
            rank,
            Operation.ALL_REDUCE,
            Calls.HOST,
            10,
            done + 1000,
            start + 51 * MILLI + delay - 1000);
      }
    }
    Trace trace =
        new Trace(
            new Origin.Captured(List.of("run")),
            Ending.PROGRESSED,
            new Roster(new int[] {0, 0, 0, 1}, List.of("a", "b"), null),
            List.of(
                new Communicator(
                    "world",
                    Communicator.Kind.HOST,
                    RankList.range(0, RANKS),
                    Communicator.NONE,
                    Communicator.Membership.KNOWN)),
            calls,
            new Decisions(List.of()),
            List.of(),
            List.of());
    return ProfileAnalysis.of(Profile.ofCalls(trace, Matching.of(trace))).report();
  }

  private int add(int rank, Operation operation, int lane, int line, long start, long end) {
    int call =
        calls.add(
            rank,
            operation == Operation.WAIT ? Communicator.NONE : 0,
            calls.signatures().intern(Signature.of(operation, 8, "float64")),
            lane);
    calls.setSite(
        call, calls.sites().intern(new CallSite("main", Location.of("ring.c", line), null)));
    calls.setStart(call, start);
    calls.complete(call, end);
    return call;
  }

  @Test
  void aSenderThatWaitsForItsReceiverPassesTheBlameOn() {
    ProfileReport report = ring(30 * MILLI);
    assertThat(report.steps()).isEqualTo(9);
    assertThat(report.culprits()).isEqualTo(RankList.of(2));
    assertThat(report.stepSeconds()).isCloseTo(0.081, withinPercentage(1));
    assertThat(report.findings().getFirst().stepSecondsWithout())
        .isCloseTo(0.051, withinPercentage(2));
    assertThat(report.calls().getFirst().where()).isEqualTo("ring.c:10");
    assertThat(report.calls().getFirst().calls()).isEqualTo(40);
  }

  @Test
  void aWrongClockIsNoDelay() {
    ProfileReport report = ring(0);
    assertThat(report.verdict()).isEqualTo(ProfileReport.Verdict.BALANCED);
    assertThat(report.notes()).anyMatch(note -> note.contains("clocks differ"));
  }
}
