package dev.gridlock.diagnostics.profiler;

import static dev.gridlock.diagnostics.profiler.SimulatedJob.MILLI;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.gridlock.diagnostics.profiler.SimulatedJob.Fault;
import dev.gridlock.simulator.profile.ProfileReport;
import dev.gridlock.simulator.profile.Slowdown;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.trace.RankList;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class PlantedDelaysTest {
  private static SimulatedJob job(long seed) {
    Random random = new Random(seed);
    SimulatedJob job =
        new SimulatedJob(2 + random.nextInt(2), 1 + random.nextInt(3), 1 + random.nextInt(2), seed);
    job.maxSkew = List.of(0L, MILLI, 50 * MILLI, 5000 * MILLI).get(random.nextInt(4));
    return job;
  }

  @Property(tries = 40, seed = "17")
  void aSlowRankIsNamedWithWhatMendingItGains(
      @ForAll int seed,
      @ForAll @IntRange(max = 2) int kind,
      @ForAll @IntRange(min = 20, max = 150) int millis)
      throws IOException {
    SimulatedJob job = job(seed);
    double healthy = job.run();
    Fault fault = List.of(Fault.SLOW_GPU, Fault.EXTRA_KERNEL, Fault.DATA_LOADER).get(kind);
    double slow = job.with(fault, Math.floorMod(seed, job.size()), millis * MILLI).run();

    ProfileReport report = job.report();

    assertThat(report.culprits()).isEqualTo(RankList.of(job.culprit));
    assertThat(report.findings())
        .map(Slowdown::cause)
        .containsExactly(fault == Fault.DATA_LOADER ? Cause.SLOW_HOST : Cause.SLOW_COMPUTE);
    assertThat(report.findings().getFirst().summary())
        .contains(List.of("GPU work", "extra kernel", "data loader").get(kind));
    assertThat(report.stepSeconds()).isCloseTo(slow, withinPercentage(1));
    assertThat(report.replayedSeconds()).isCloseTo(slow, withinPercentage(1));
    assertThat(report.findings().getFirst().stepSecondsWithout())
        .isCloseTo(healthy, withinPercentage(3));
    // Many ranks are late, but only because they waited.
    assertThat(report.ranks())
        .allMatch(rank -> rank.waitingCaused() > 0.001 == (rank.rank() == job.culprit));
    assertThat(report.ranks())
        .allSatisfy(rank -> assertThat(rank.total()).isCloseTo(slow, withinPercentage(1)));
  }

  @Property(tries = 20, seed = "18")
  void aBalancedJobGetsNoFinding(@ForAll int seed) throws IOException {
    SimulatedJob job = job(seed);
    job.run();
    assertThat(job.report().verdict()).isEqualTo(ProfileReport.Verdict.BALANCED);
  }

  @Test
  void ranksThatPauseInTurnAreOneFinding() throws IOException {
    SimulatedJob job = new SimulatedJob(2, 1, 2, 1);
    double healthy = job.run();
    job.with(Fault.GARBAGE_IN_TURN, 0, 20 * MILLI).run();
    ProfileReport report = job.report();
    assertThat(report.findings())
        .singleElement()
        .extracting(Slowdown::summary)
        .asString()
        .startsWith("Ranks 0-3 pause in turn for their garbage collection");
    assertThat(report.findings().getFirst().stepSecondsWithout())
        .isCloseTo(healthy, withinPercentage(3));
  }

  @Test
  void aStageWithMoreWorkIsAnImbalanceEvenInTheMiddle() throws IOException {
    for (SimulatedJob job : List.of(new SimulatedJob(2, 4, 2, 1), new SimulatedJob(1, 4, 1, 1))) {
      job.with(Fault.HEAVY_STAGE, job.tp, 24 * MILLI).run();
      ProfileReport report = job.report();
      assertThat(report.findings()).map(Slowdown::cause).containsExactly(Cause.IMBALANCE);
      assertThat(report.culprits().toArray())
          .isEqualTo(IntStream.range(0, job.size()).filter(rank -> job.stage(rank) == 1).toArray());
    }
  }

  @Test
  void aRankWithoutPeersIsComparedWithTheOtherStages() throws IOException {
    for (Fault fault : List.of(Fault.SLOW_GPU, Fault.EXTRA_KERNEL, Fault.DATA_LOADER)) {
      SimulatedJob job = new SimulatedJob(1, 4, 1, 1);
      double healthy = job.run();
      job.with(fault, 2, 30 * MILLI).run();
      ProfileReport report = job.report();
      assertThat(report.culprits()).isEqualTo(RankList.of(2));
      assertThat(report.findings())
          .map(Slowdown::cause)
          .containsExactly(fault == Fault.DATA_LOADER ? Cause.SLOW_HOST : Cause.SLOW_COMPUTE);
      assertThat(report.findings().getFirst().stepSecondsWithout())
          .as("%s", fault)
          .isCloseTo(healthy, withinPercentage(5));
    }
  }

  @Test
  void aSlowLinkIsNotBlamedOnWork() throws IOException {
    SimulatedJob job = new SimulatedJob(2, 2, 2, 1);
    job.maxSkew = 50 * MILLI;
    double healthy = job.run();
    job.with(Fault.SLOW_LINK, 4, 16 * MILLI).run();
    ProfileReport report = job.report();
    assertThat(report.findings()).map(Slowdown::cause).containsExactly(Cause.SLOW_LINK);
    assertThat(report.culprits()).isEqualTo(RankList.of(4, 5));
    assertThat(report.findings().getFirst().stepSecondsWithout())
        .isCloseTo(healthy, withinPercentage(3));
  }

  @Test
  void groupsWithoutNamesAreFoundFromTheirTimes() throws IOException {
    SimulatedJob job = new SimulatedJob(2, 1, 2, 1);
    job.namesGroups = false;
    job.maxSkew = 50 * MILLI;
    double healthy = job.run();
    job.with(Fault.SLOW_GPU, 2, 20 * MILLI).run();
    ProfileReport report = job.report();
    assertThat(report.culprits()).isEqualTo(RankList.of(2));
    assertThat(report.findings().getFirst().stepSecondsWithout())
        .isCloseTo(healthy, withinPercentage(3));
  }

  @Test
  void theVictimsOfARankThatWasNotRecordedAreNotBlamed() throws IOException {
    for (int culprit = 0; culprit < 8; culprit++) {
      SimulatedJob job = new SimulatedJob(2, 2, 2, 1).with(Fault.EXTRA_KERNEL, culprit, 60 * MILLI);
      job.run();
      ProfileReport report = job.report(rank -> rank != job.culprit);
      assertThat(report.findings()).isEmpty();
      assertThat(report.verdict()).isEqualTo(ProfileReport.Verdict.INCONCLUSIVE);
      assertThat(report.gaps()).anyMatch(gap -> gap.contains("rank " + job.culprit));
    }
  }
}
