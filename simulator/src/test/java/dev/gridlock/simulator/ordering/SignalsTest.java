package dev.gridlock.simulator.ordering;

import static dev.gridlock.simulator.Scenarios.report;
import static dev.gridlock.simulator.Scenarios.setup;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gridlock.simulator.Scenarios;
import dev.gridlock.simulator.cluster.Cluster;
import dev.gridlock.simulator.engine.Exploration;
import dev.gridlock.simulator.engine.Setup;
import dev.gridlock.simulator.engine.Simulator;
import dev.gridlock.simulator.interpreter.Fault;
import dev.gridlock.simulator.layout.Grid;
import dev.gridlock.simulator.layout.Layout;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Confidence;
import dev.gridlock.simulator.report.Finding;
import dev.gridlock.simulator.report.Report;
import dev.gridlock.simulator.report.Verdict;
import dev.gridlock.simulator.scenario.Scenario;
import dev.gridlock.simulator.scenario.ScenarioException;
import dev.gridlock.simulator.sweep.Candidate;
import dev.gridlock.simulator.sweep.Shrinking;
import dev.gridlock.simulator.sweep.Sweep;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.traffic.TimeModel;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SignalsTest {
  private static final String MEMORY = "data = buffer()\nflag = semaphore()\n";

  private static Setup sample(String name, String parameters) {
    Scenario scenario = Scenarios.sample(name);
    return setup(scenario, Setup.of(scenario).layout(), parameters.split(" ", -1));
  }

  /// Each text is one rank's calls, with `;` between them. They start on line 4.
  private static Report ranks(String... programs) {
    StringBuilder text = new StringBuilder(MEMORY);
    for (int rank = 0; rank < programs.length; rank++) {
      text.append("if rank == " + rank + ":\n    " + programs[rank].replace("; ", "\n    ") + "\n");
    }
    return report(programs.length, text.toString());
  }

  private static Finding only(Report report, Cause cause) {
    assertThat(report.findings()).map(Finding::cause).containsExactly(cause);
    return report.findings().getFirst();
  }

  private static void assertRepair(Report report, String repair) {
    if (repair == null) {
      assertThat(report.findings()).isEmpty();
      assertThat(report.verdict()).isEqualTo(Verdict.HEALTHY);
    } else {
      assertThat(only(report, Cause.STALE_READ).fix()).contains(repair);
      assertThat(report.verdict()).isEqualTo(Verdict.FAILURE);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "signal=relaxed | Give the signal on line 16 `order=\"release\"`. | 0",
        "signal=release | | ",
        "signal=release wait=relaxed | Give the wait on line 18 `order=\"acquire\"`. | 1",
        "signal=release scope=gpu | Give the signal on line 16 `scope=\"system\"`. | 0",
        "signal=relaxed scope=block | `order=\"release\", scope=\"system\"`. | 0",
        "wait=relaxed | `order=\"release\"` and the wait on line 18 `order=\"acquire\"`. | 0-1",
        "wait=relaxed fences=true | | ",
        "wait=relaxed fences=true scope=gpu | Give the signal on line 16 `scope=\"system\"`. | 0"
      })
  void theLitmusTestIsStaleWithoutAReleaseAndAnAcquireThatReachEachOther(
      String parameters, String repair, String culprits) {
    Report report = report(sample("signal-litmus", parameters));
    assertRepair(report, repair);
    assertThat(report.culprits()).hasToString(culprits == null ? "" : culprits);
  }

  @Test
  void theAllGatherIsFlaggedAtItsClosingSignalAndOnlyThere() {
    Finding finding =
        only(report(sample("mscclpp-all-gather", "closing=relaxed")), Cause.STALE_READ);
    assertThat(finding.fix())
        .startsWith("Give the signal on line 15 (called from line 24) `order=\"release\"`.");
    assertThat(finding.evidence())
        .map(cited -> cited.at().marked().replaceAll("\\(.*", ""))
        .containsExactly("channel.signal", "output.put", "output.read");
    assertRepair(report(sample("mscclpp-all-gather", "closing=release")), null);
  }

  @Test
  void onlyTheClosingHandshakeOfTheAllGatherHandsDataOver() {
    assertThat(Handshake.in(Simulator.simulate(sample("mscclpp-all-gather", "closing=release"))))
        .map(
            handshake ->
                handshake.signalSite().caller().location().line() + " " + handshake.signal())
        .containsExactly("24 release at system scope");
  }

  @Test
  void aHandshakeKeepsItsFences() {
    assertThat(
            Handshake.in(Simulator.simulate(sample("signal-litmus", "wait=relaxed fences=true"))))
        .map(handshake -> handshake.before() + ", " + handshake.after())
        .containsExactly("acq_rel at system scope, acq_rel at system scope");
  }

  private static Report allGatherWith(String old, String replacement) {
    Setup repaired = sample("mscclpp-all-gather", "closing=release");
    String text = repaired.scenario().text();
    assertThat(text).contains(old);
    return report(
        new Setup(
            Scenario.compile("changed.grid", text.replace(old, replacement)),
            repaired.layout(),
            repaired.parameters()));
  }

  @Test
  void anAllGatherWithoutItsClosingHandshakeIsUnordered() {
    assertRepair(
        allGatherWith("handshake(block, thread, closing)", "pass"), "Signal after the put");
  }

  @Test
  void anAllGatherWithoutItsEntryHandshakeOverwritesTheLastRound() {
    assertRepair(allGatherWith("handshake(block, thread, \"relaxed\")", "pass"), "signal after it");
  }

  @Test
  void aMissingBarrierIsFoundByTryingItAndIsNoWiderThanNeeded() {
    assertRepair(allGatherWith("grid_barrier()", "pass"), "Add `block_barrier()` above line 24.");
  }

  private static final String GATHERING =
      MEMORY
          + """
          for block in kernel(blocks=3):
              if rank == 0:
                  data.put(1, index=block)
              %s
              if rank == 0 and block == 0:
                  flag.signal(1, order="%s")
              if rank == 1 and block == 0:
                  flag.wait(0)
              %s
              if rank == 1:
                  data.read(index=block)
          """;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "grid_barrier() | release | grid_barrier() | ",
        "grid_barrier() | relaxed | grid_barrier() | Give the signal on line 8 `order=\"release\"`.",
        "grid_barrier(order=\"relaxed\") | relaxed | grid_barrier() | Give the grid barrier on line 6 `order=\"acq_rel\"` and the signal on line 8 `order=\"release\"`.",
        "[fence(scope=\"gpu\"), grid_barrier(order=\"relaxed\"), fence(scope=\"gpu\")] | release | grid_barrier() | ",
        "block_barrier() | release | grid_barrier() | Add `grid_barrier()` above line 6.",
        "pass | release | pass | Add `grid_barrier()` above line 7 and `grid_barrier()` above line 12."
      })
  void aReleasePublishesWhatABarrierHasCollected(
      String before, String order, String after, String repair) {
    assertRepair(report(2, GATHERING.formatted(before, order, after)), repair);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "data.put(1); flag.signal(1, order='seq_cst') | flag.wait(0); data.read() | ",
        "data.put(1); fence('release', 'gpu'); flag.signal(1, order='relaxed') | flag.wait(0); data.read() | the fence on line 5 `scope=\"system\"`",
        "data.put(1); flag.signal(1) | flag.wait(0, order='relaxed'); fence('release'); data.read() | the wait on line 7 `order=\"acquire\"`",
        "fence(); data.put(1); flag.signal(1, order='relaxed') | flag.wait(0); data.read() | the signal on line 6",
        "data.put(1); flag.signal(1) | fence(); flag.wait(0, order='relaxed'); data.read() | the wait on line 8",
        "data.put(1); flag.signal(1); flag.signal(1, order='relaxed') | flag.wait(0, until=2); data.read() | ",
        "flag.signal(1); data.put(1); flag.signal(1, order='relaxed') | flag.wait(0, until=2); data.read() | the signal on line 6",
        "flag.signal(1); data.put(1); flag.signal(1) | flag.wait(0); data.read() | Signal after the put",
        "data.put(1); flag.signal(1) | flag.wait(0, index=0, scope='gpu'); data.read() | the wait on line 7 `scope=\"system\"`",
        "data.put(); flag.signal(1, order='relaxed') | flag.wait(0, order='relaxed'); data.read(0) | and the wait",
        "data.put(1, index=1) | data.read(index=2) | ",
        "data.put(1); world.barrier() | world.barrier(); data.read() | ",
        "data.put(1); world.send(1) | world.recv(0); data.read() | ",
        "data.put(1); world.recv(1) | world.send(0); data.read() | Signal after the put",
        "data.put(1); world.broadcast(root=1) | world.broadcast(root=1); data.read() | Signal after the put",
        "data.put(1); world.send(1) | r = world.irecv(0); wait(r); data.read() | ",
        "data.put(1); world.send(1) | r = world.irecv(0); data.read(); wait(r) | Signal after the put",
        "c = nccl_init(world); data.put(1); c.barrier() | c = nccl_init(world); c.barrier(); sync(); data.read() | ",
        "c = nccl_init(world); data.put(1); c.barrier() | c = nccl_init(world); c.barrier(); sync(stream=1); data.read() | Signal after the put"
      })
  void whatOrdersAPutAndARead(String writer, String reader, String repair) {
    assertRepair(ranks(writer, reader), repair);
  }

  @Test
  void aKernelFollowsTheNcclCallsOnItsStream() {
    assertRepair(
        report(
            2,
            MEMORY
                + """
        comm = nccl_init(world)
        for block in kernel():
            data.put(1 - rank)
        comm.barrier()
        for block in kernel():
            data.read()
        """),
        null);
  }

  @Test
  void orderPassesThroughAThirdRankAndItsWeakLinkIsBlamed() {
    String relay = "flag.wait(0); flag.signal(2, order='%s')";
    String first = "data.put(2); flag.signal(1)";
    String last = "flag.wait(1); data.read()";
    assertRepair(ranks(first, relay.formatted("release"), last), null);
    Finding finding = only(ranks(first, relay.formatted("relaxed"), last), Cause.STALE_READ);
    assertThat(finding.culprits()).hasToString("1");
    assertThat(finding.victims()).hasToString("2");
  }

  @Test
  void aRecycledCountLetsTheWaitPassUnsignalled() {
    String text =
        Scenarios.sample("signal-litmus").text().replace("semaphore()", "semaphore(start=1)");
    assertThat(only(report(setup(2, text).with("signal", "release")), Cause.STALE_READ).summary())
        .contains("nothing orders");
  }

  @ParameterizedTest
  @CsvSource({"3, ", "2, LIKELY"})
  void aWaitHasSeenEveryBlockOnlyIfItTakesAllTheirSignals(int until, Confidence confidence) {
    Report report =
        report(
            2,
            MEMORY
                + """
        if rank == 0:
            for block in kernel(blocks=3):
                data.put(1, index=block)
                flag.signal(1)
        else:
            flag.wait(0, until=%d)
            data.read(index=0)
        """
                    .formatted(until));
    assertThat(report.findings())
        .map(Finding::confidence)
        .isEqualTo(Stream.ofNullable(confidence).toList());
  }

  @ParameterizedTest
  @CsvSource({"1, 2, block, ", "2, 1, block, 'scope=\"gpu\"'", "2, 1, gpu, "})
  void theScopeNeedOnlyHoldBothThreads(int blocks, int threads, String scope, String repair) {
    assertRepair(
        report(
            1,
            MEMORY
                + """
        for block, thread in kernel(blocks=%d, threads=%d):
            if block + thread == 1:
                data.put()
                flag.signal(0, scope="%s")
            else:
                flag.wait(0)
                data.read()
        """
                    .formatted(blocks, threads, scope)),
        repair);
  }

  private static final String RING =
      MEMORY
          + """
          for step in range(%d):
              for block, thread in kernel(blocks=2, threads=2):
                  if thread == 0:
                      flag.signal((rank + 1) %% world.size, index=block)
                  flag.wait((rank - 1) %% world.size, index=block)
              %s
          """;

  @ParameterizedTest
  @CsvSource({"1, pass", "3, pass", "3, world.barrier()", "100, world.barrier()"})
  void theRankThatLeavesOutASignalIsBlamed(int steps, String between) {
    Setup ring = setup(4, RING.formatted(steps, between));
    assertThat(report(ring).verdict()).isEqualTo(Verdict.HEALTHY);
    for (int rank = 0; rank < 4; rank++) {
      for (int nth = 1; nth <= Math.min(4, 2 * steps); nth++) {
        Report report =
            report(
                ring.withFaults(
                    List.of(new Fault(Fault.Kind.SKIP, rank, nth, Operation.SIGNAL, 0))));
        assertThat(report.verdict()).isEqualTo(Verdict.HANG);
        assertThat(only(report, Cause.MISSING_PARTICIPANT).culprits()).isEqualTo(RankList.of(rank));
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"DIE, DEAD_RANK", "STALL, STALLED_RANK"})
  void aRankThatHaltsBeforeItsSignalIsBlamed(Fault.Kind kind, Cause cause) {
    Setup ring =
        setup(4, RING.formatted(3, "pass"))
            .withFaults(List.of(new Fault(kind, 2, 3, Operation.SIGNAL, 0)));
    assertThat(only(report(ring), cause).culprits()).hasToString("2");
  }

  @Test
  void aRankThatWaitsOnceTooOftenIsBlamed() {
    Report report = report(4, RING.formatted(3, "pass") + "if rank == 2:\n    flag.wait(1)");
    assertThat(only(report, Cause.MISSING_PARTICIPANT).culprits()).hasToString("2");
  }

  @ParameterizedTest
  @CsvSource({"rank + 2, rank - 1", "rank + 1, rank - 2"})
  void theRankThatNamesTheWrongPeerIsBlamed(String target, String source) {
    Report report =
        report(
            5,
            MEMORY
                + """
        flag.signal((%s if rank == 3 else rank + 1) %% 5)
        flag.wait((%s if rank == 3 else rank - 1) %% 5)
        """
                    .formatted(target, source));
    assertThat(only(report, Cause.MISSING_PARTICIPANT).culprits()).hasToString("3");
  }

  @Test
  void finishingOneChannelBeforeOfferingTheNextClosesACircle() {
    String ring =
        MEMORY
            + "peers = [(rank + 1) % 3, (rank - 1) % 3]\nfor peer in peers:\n    flag.signal(peer)\n";
    Finding finding = only(report(3, ring + "    flag.wait(peer)"), Cause.WAIT_CYCLE);
    assertThat(finding.fix()).startsWith("Signal every peer first");
    assertRepair(report(3, ring + "for peer in peers:\n    flag.wait(peer)"), null);
  }

  @Test
  void aBlockThatSkipsTheGridBarrierHangsItsKernel() {
    String text =
        "for block, thread in kernel(blocks=2, threads=2):\n    if rank == 0 or %s == 0:\n        %s()\nworld.barrier()";
    Report report = report(2, text.formatted("block", "grid_barrier"));
    assertThat(report.verdict()).isEqualTo(Verdict.HANG);
    assertThat(only(report, Cause.MISSING_PARTICIPANT).culprits()).hasToString("1");
    assertThat(
            report(1, text.formatted("block", "grid_barrier").replace("rank == 0", "False"))
                .verdict())
        .isEqualTo(Verdict.HANG);
    // A thread that has exited holds up no barrier of its block.
    assertRepair(report(2, text.formatted("thread", "block_barrier")), null);
  }

  @Test
  void sweepingAndShrinkingSeeStaleReadsAndTeams() {
    for (String name : List.of("mscclpp-all-gather", "nvshmem-teams")) {
      Setup large = Setup.of(Scenarios.sample(name)).on(Layout.of(Grid.of(6, 1), 8));
      Finding finding = report(large).findings().getFirst();
      assertThat(Sweep.outcome(Candidate.of(large), TimeModel.of(Cluster.GENERIC)).cause())
          .isEqualTo(finding.cause());
      assertThat(Shrinking.smallest(large, finding).setup().orElseThrow().ranks()).isEqualTo(2);
      assertThat(Exploration.finishes(large, Exploration.BUDGET)).isFalse();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "grid_barrier() | stands outside a kernel",
        "threads = kernel() | must head a loop",
        "for b in kernel(): break | `break` cannot leave a kernel",
        "for b in kernel(): return | `return` cannot leave a kernel",
        "for b in kernel(): world.barrier() | `barrier` cannot stand in a kernel",
        "for b in kernel(): x = buffer() | `buffer` cannot stand in a kernel",
        "for b, t in kernel(blocks=1000, threads=1000): pass | at most 65,536 threads",
        "with group(): flag.signal(0) | cannot stand in a group",
        "flag.signal(0, order='acquire') | choose from release, relaxed or seq_cst",
        "flag.wait(0, scope='sytem') | did you mean `system`?",
        "flag.signal(2) | `peer` must be from 0 to 1",
        "data.signal(0) | needs a semaphore, not the buffer `data`",
        "world.irecv(0).wait(0) | write wait(request)"
      })
  void mistakesAreNamed(String text, String message) {
    assertThatThrownBy(() -> report(2, MEMORY + text))
        .isInstanceOf(ScenarioException.class)
        .hasMessageContaining(message);
  }
}
