package dev.gridlock.app.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class ProfileCommandTest {
  private static final String SAMPLE = "samples/profiles/slow-loader";

  @TempDir Path folder;

  @Test
  void theAnswerFitsOneScreen() {
    Invocation run = Invocation.of("profile " + SAMPLE);
    assertThat(run.status()).isEqualTo(1);
    assertThat(run.out())
        .contains("slow[slow-host, likely]: Rank 2's", "not 471 ms", "data loader");
    assertThat(run.out().lines()).hasSizeLessThan(25);
  }

  @Test
  void theJsonKeepsTheContract() {
    JsonNode json = Invocation.of("profile --json " + SAMPLE).json();
    JsonNode finding = json.get("findings").get(0);
    assertThat(json.get("verdict").asString()).isEqualTo("slow");
    assertThat(json.get("step_seconds").asDouble()).isCloseTo(0.471, withinPercentage(1));
    assertThat(finding.get("culprit_ranks")).hasToString("[2]");
    assertThat(finding.get("step_seconds_without").asDouble())
        .isCloseTo(0.072, withinPercentage(5));
    assertThat(json.get("breakdown").get(2).get("idle_seconds").asDouble()).isGreaterThan(0.4);
  }

  @Test
  void everyOutputCanBeRedacted() throws IOException {
    Path page = folder.resolve("page.html");
    Path timeline = folder.resolve("timeline.json");
    String text =
        Invocation.of("profile --redact " + SAMPLE + " --html", page, "--perfetto", timeline).out();
    String json = Invocation.of("profile --redact --json " + SAMPLE).out();
    assertThat(Files.readString(page)).contains("Waiting caused", "critical path");
    assertThat(List.of(text, json, Files.readString(page), Files.readString(timeline)))
        .allSatisfy(
            output -> assertThat(output).doesNotContain("gpu-0", Invocation.ROOT.toString()));
  }

  @Test
  void aSavedTraceNamesTheSameRank() {
    Path saved = folder.resolve("job.trace");
    Invocation.of("profile " + SAMPLE + " --save", saved);
    assertThat(Invocation.of("profile --json", saved).json().at("/findings/0/culprit_ranks"))
        .hasToString("[2]");
  }

  @Test
  void anotherClusterKeepsTheMeasuredWork() {
    JsonNode estimates =
        Invocation.of("profile --json --cluster h100-8 --gpus-per-node 1,4 " + SAMPLE)
            .json()
            .get("estimates");
    assertThat(estimates).hasSize(2);
    assertThat(estimates.at("/0/gpus_per_node").asInt()).isEqualTo(4);
    // The sleep stays, and most of the 50 ms of transfers go.
    assertThat(estimates.at("/0/step_seconds").asDouble()).isBetween(0.4, 0.43);
  }

  @Test
  void aProfileCalibratesASweep() {
    assertThat(Invocation.of("sweep samples/pencils.grid --ranks 4 --calibrate " + SAMPLE).out())
        .contains("fitted to 2 timings");
  }

  @Test
  void aJobThatHungIsNotCalledBalanced() {
    Invocation run = Invocation.of("profile samples/captures/pytorch-slow-checkpoint");
    assertThat(run.status()).isEqualTo(3);
    assertThat(run.out()).contains("train.py:30", "`gridlock diagnose`");
  }

  @Test
  void diagnosePointsHere() {
    Invocation run = Invocation.of("diagnose " + SAMPLE);
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).contains("`gridlock profile` reads them");
  }

  @Test
  void inputWithoutTimesIsRefused() {
    Invocation run = Invocation.of("profile samples/captures/cudecomp-4x3");
    assertThat(run.status()).isEqualTo(2);
    assertThat(run.err()).contains("`gridlock diagnose` reads them");
  }
}
