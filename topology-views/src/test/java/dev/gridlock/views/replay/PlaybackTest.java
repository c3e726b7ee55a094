package dev.gridlock.views.replay;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gridlock.simulator.analysis.Wait;
import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.report.RankGroup;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Decisions;
import dev.gridlock.simulator.trace.Ending;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.Origin;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.RankState;
import dev.gridlock.simulator.trace.Roster;
import dev.gridlock.simulator.trace.Signature;
import dev.gridlock.simulator.trace.Trace;
import dev.gridlock.views.Samples;
import java.util.List;
import java.util.Set;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class PlaybackTest {
  @Property(tries = 40, seed = "1")
  void stepsRespectEachRanksOrderAndEachMatch(
      @ForAll @IntRange(min = 1, max = 6) int rows,
      @ForAll @IntRange(min = 1, max = 6) int columns,
      @ForAll boolean repaired) {
    Playback playback =
        Samples.on("cudecomp", rows + "x" + columns, "version=" + (repaired ? "fix158" : "pre98"));
    CallSlots lanes = playback.lanes();
    Clock steps = playback.steps();
    for (int rank = 0; rank < playback.ranks(); rank++) {
      for (int slot = lanes.first(rank); slot < lanes.end(rank); slot++) {
        assertThat(steps.end(slot)).isGreaterThan(steps.start(slot));
        assertThat(slot == lanes.first(rank) || steps.start(slot) >= steps.start(slot - 1))
            .isTrue();
        int match = playback.matching().matchOf(lanes.call(slot));
        if (match != Matching.NONE && steps.end(slot) != Clock.NEVER) {
          assertThat(steps.end(slot))
              .isEqualTo(steps.end(lanes.slot(playback.matching().first(match))));
        }
      }
    }
  }

  @Test
  void aWaitHoldsWhoeverHasMadeItsCallAndMissesTheOthers() {
    for (String name : Samples.NAMES) {
      Playback playback = Samples.of(name);
      Calls calls = playback.trace().calls();
      for (int step = 0; step < playback.lastStep(); step++) {
        Moment moment = playback.at(step);
        for (Wait wait : moment.waits()) {
          for (int call : playback.matching().calls(wait.match())) {
            assertThat(wait.waiting().contains(calls.rank(call)))
                .isEqualTo(moment.hasBeenMade(call));
            assertThat(wait.late().contains(calls.rank(call))).isEqualTo(!moment.hasBeenMade(call));
          }
        }
        assertThat(RankPosition.ranksOf(moment.places()))
            .isEqualTo(RankList.range(0, playback.ranks()));
        for (RankPosition place : moment.places()) {
          assertThat(place.ranks().stream().mapToObj(moment::activity))
              .containsOnly(place.activity());
          assertThat(moment.marks(place.ranks())).containsExactly(place.mark());
        }
      }
    }
  }

  @Test
  void theEndIsWhatTheReportSays() {
    for (String name : Samples.NAMES) {
      Playback playback = Samples.of(name);
      for (RankGroup group : playback.report().groups()) {
        for (int rank : group.ranks().toArray()) {
          assertThat(playback.end().state(rank)).isEqualTo(group.state());
          assertThat(playback.end().site(rank)).isEqualTo(group.where());
          assertThat(playback.end().mark(rank) == Mark.CULPRIT)
              .isEqualTo(playback.report().culprits().contains(rank));
        }
      }
    }
  }

  @Test
  void nobodyIsBlamedBeforeTheDivergence() {
    Playback playback = Samples.of("cudecomp");
    Divergence divergence = playback.divergence();
    assertThat(playback.describe(divergence.call())).startsWith("nccl_init");
    assertThat(playback.describe(divergence.otherCall())).isEqualTo("split on world");
    assertThat(playback.at(divergence.step() - 1).mark(3)).isEqualTo(Mark.RUNNING);
    assertThat(playback.at(divergence.step()).mark(3)).isEqualTo(Mark.CULPRIT);
    assertThat(Samples.on("cudecomp", "3x4").divergence()).isNull();
  }

  @Test
  void theDivergenceMayLieLongBeforeTheHang() {
    Playback playback =
        Samples.script(
            """
            layout(grid="4x1")
            world.barrier()
            if rank != 2:
                for i in range(5):
                    compute(ms=1)
                world.barrier()
            """);
    assertThat(playback.divergence().step()).isEqualTo(1);
    assertThat(playback.lastStep()).isEqualTo(7);
  }

  @Test
  void anEarlyRankWaitsForALateOne() {
    Playback playback =
        Samples.script("layout(grid=\"3x1\")\nif rank == 1:\n    compute(ms=1)\nworld.barrier()\n");
    Moment first = playback.at(0);
    assertThat(first.state(0)).isEqualTo(RankState.BLOCKED);
    assertThat(first.absentFrom(first.call(0))).isEqualTo(RankList.of(1));
    assertThat(playback.at(1).waits()).isEmpty();
  }

  @Test
  void sendsThatWereBufferedDoNotStopTheClock() {
    Calls calls = new Calls();
    for (int rank = 0; rank < 2; rank++) {
      for (Operation operation : List.of(Operation.SEND, Operation.RECV)) {
        int call =
            calls.add(rank, 0, calls.signatures().intern(Signature.of(operation)), Calls.HOST);
        calls.setPeer(call, 1 - rank);
        calls.complete(call, 0);
      }
    }
    var world =
        new Communicator(
            "world",
            Communicator.Kind.HOST,
            RankList.range(0, 2),
            Communicator.NONE,
            Communicator.Membership.KNOWN);
    Roster roster = new Roster(new int[] {0, 0}, List.of("host"), null);
    Playback playback =
        Samples.play(
            new Trace(
                new Origin.Captured(List.of()),
                Ending.PROGRESSED,
                roster,
                List.of(world),
                calls,
                new Decisions(List.of()),
                List.of(),
                List.of()));
    for (int slot = 0; slot < 4; slot++) {
      assertThat(playback.steps().end(slot)).isBetween(playback.steps().start(slot) + 1, 3L);
    }
    assertThat(playback.times()).isNull();
  }

  @Test
  void breakpointsStopAtCallsAtCallersAndAtBranches() {
    Playback playback =
        Samples.script(
            """
            def twice():
                world.barrier()
                world.barrier()
            for i in range(2):
                twice()
                if i == 1:
                    compute(ms=1)
                world.barrier()
            """);
    assertThat(Breakpoints.steps(playback, Set.of(3)).stream()).containsExactly(1, 4);
    assertThat(Breakpoints.steps(playback, Set.of(5)).stream()).containsExactly(0, 3);
    assertThat(Breakpoints.steps(playback, Set.of(6)).stream()).containsExactly(2, 5);
    assertThat(Breakpoints.reachableLines(playback.trace())).contains(2, 5, 6).doesNotContain(1);
  }

  @Test
  void aRepairFirstDiffersWhereTheNodeAgrees() {
    Playback before = Samples.of("node-communicator");
    Playback after = Samples.of("node-communicator", "agree=true");
    Difference difference = Difference.between(before, after);
    assertThat(difference.diff().rows())
        .filteredOn(row -> row.call() == Calls.NONE)
        .extracting(row -> after.describe(row.peerCall()))
        .startsWith("all_reduce on node");
    assertThat(difference.ranksThatDiffer().size()).isEqualTo(12);
    assertThat(Difference.between(before, Samples.of("node-communicator"))).isNull();
  }

  @Test
  void stacksForkWhereTheRanksPart() {
    StackTree caller = StackTree.of(Samples.of("cudecomp").end()).children().getFirst();
    assertThat(caller.ranks().size()).isEqualTo(12);
    assertThat(caller.children())
        .extracting(fork -> fork.ranks().toString())
        .containsExactlyInAnyOrder("0-2,9-11", "3-8");
  }
}
