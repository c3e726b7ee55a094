package dev.gridlock.app.cli;

import static dev.gridlock.app.cli.DryRunMpiTest.dryRun;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gridlock.diagnostics.Diagnosis;
import dev.gridlock.diagnostics.Progress;
import dev.gridlock.runtime.capture.JobSettings;
import dev.gridlock.runtime.capture.RecordingLibrary;
import dev.gridlock.simulator.store.TraceFile;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Trace;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/// Dry runs of scripts that are written for CUDA and NCCL. Each imports PyTorch anew, so most need
/// `-Dgridlock.slow=true`.
class DryRunTorchTest {
  private static final String SCRIPT = Job.resource("/programs/dry_runs.py");
  private static final String HEALTHY =
      "reductions,rooted,shards,objects,agreed_count,uneven_exchange,ring,subgroups,ddp,fsdp,fsdp_with_tp,dtensor,pipeline";

  @TempDir Path folder;

  private static JsonNode report(int ranks, String name) {
    return dryRun("--gpus-per-node 2 --json --ranks " + ranks + " --", Torch.python(), SCRIPT, name)
        .json();
  }

  /// The scripts also assert the values that they receive.
  @Test
  void itRecordsTheCallsOfARealRunOnGloo() throws Exception {
    Path saved = folder.resolve("dry.trace");
    Path real = Files.createDirectory(folder.resolve("real"));
    Map<String, String> environment =
        new HashMap<>(
            JobSettings.of(
                Map.of(),
                real,
                RecordingLibrary.get(Mpi.ENVIRONMENT, real),
                Duration.ofMinutes(1)));
    environment.put("ON_GLOO", "file://" + folder.resolve("store"));
    try (Job job = new Job(folder)) {
      Process process = job.start(environment, List.of(Torch.python(), SCRIPT, HEALTHY));
      Invocation run =
          dryRun(
              "--ranks 4 --gpus-per-node 2 --save " + saved + " --",
              Torch.python(),
              SCRIPT,
              HEALTHY);
      assertThat(run.status()).as(run.out() + run.err()).isZero();
      assertThat(run.out()).doesNotContain("gap:");
      assertThat(process.waitFor()).as(Files.readString(job.standardError(process))).isZero();
    }

    Trace dry = TraceFile.load(saved);
    Trace gloo = Diagnosis.read(List.of(real), Progress.NONE);
    for (int rank = 0; rank < 4; rank++) {
      assertThat(calls(dry, rank))
          .hasSizeGreaterThan(60)
          .containsExactlyElementsOf(calls(gloo, rank));
    }
  }

  private static List<String> calls(Trace trace, int rank) {
    Calls calls = trace.calls();
    return IntStream.range(0, trace.callCount(rank))
        .map(position -> trace.call(rank, position))
        .filter(call -> calls.communicator(call) != Communicator.NONE)
        .mapToObj(
            call ->
                calls.signature(call)
                    + " "
                    + calls.peer(call)
                    + " among "
                    + trace.communicatorOf(call).members())
        .toList();
  }

  @Test
  void aHugeModelTrainsForAFewStepsAndLeavesTheCheckpointAlone() throws Exception {
    Path checkpoint = Files.writeString(folder.resolve("model.pt"), "real");
    Invocation run =
        dryRun(
            "--ranks 4 --gpus-per-node 2 --steps 2 --json --",
            Torch.python(),
            SCRIPT,
            "endless",
            checkpoint);

    assertThat(run.status()).as(run.out() + run.err()).isZero();
    assertThat(run.err()).contains("rank 3 on node1, GPU cuda:1 of 2");
    assertThat(run.json().get("gaps").toString())
        .contains("made-up value steered the program at dry_runs.py:", "after 2 steps");
    assertThat(run.json().at("/files/0/path").asString()).isEqualTo(checkpoint.toString());
    assertThat(checkpoint).hasContent("real");
  }

  @Test
  void aParameterThatOneRankLeavesUnusedHangsFsdp() {
    JsonNode report = report(4, "unused_on_some");

    assertThat(report.get("verdict").asString()).isEqualTo("hang");
    assertThat(report.at("/findings/0/culprit_ranks")).hasToString("[3]");
  }

  @EnabledIfSystemProperty(named = "gridlock.slow", matches = "true")
  @ParameterizedTest
  @CsvSource({
    "2, 'uneven_local_shards,own_group_only,unused_on_some,gpu_by_rank,for_gpus_only', healthy, finished",
    "4, uneven_local_shards, hang, '\"culprit_ranks\":[3]'",
    "4, own_group_only, hang, new_group",
    "4, only_first_on_node, hang, '\"culprit_ranks\":[2]'",
    "2, sends_first, hang, wait-cycle",
    "3, gpu_by_rank, failure, invalid device ordinal",
    "3, even_sizes_only, inconclusive, '\"rejected\":\"AssertionError: the heads'",
    "2, needs_real_values, inconclusive, just after it used a made-up value",
  })
  void eachFaultIsFoundAtTheSizeWhereItOccurs(int ranks, String name, String verdict, String says) {
    JsonNode report = report(ranks, name);

    assertThat(report.get("verdict").asString()).as("%s", report).isEqualTo(verdict);
    assertThat(report.toString()).contains(says);
  }
}
