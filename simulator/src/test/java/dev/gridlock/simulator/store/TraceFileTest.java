package dev.gridlock.simulator.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gridlock.simulator.AtomicFile;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.RandomScenarios;
import dev.gridlock.simulator.Scenarios;
import dev.gridlock.simulator.analysis.Analysis;
import dev.gridlock.simulator.engine.Replay;
import dev.gridlock.simulator.engine.Setup;
import dev.gridlock.simulator.engine.Simulator;
import dev.gridlock.simulator.report.Finding;
import dev.gridlock.simulator.report.Report;
import dev.gridlock.simulator.trace.Trace;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TraceFileTest {
  @TempDir Path folder;

  private Path saved() {
    Path file = folder.resolve("job.trace");
    TraceFile.save(
        Simulator.simulate(
            Setup.of(Scenarios.sample("cudecomp"))
                .with("version", "fix98")
                .with("descriptors", "2")),
        file);
    return file;
  }

  @Test
  void aSavedTraceGivesTheSameReportAndReplaysToTheSameVerdict() {
    Path file = folder.resolve("random.trace");
    for (long seed = 0; seed < 200; seed++) {
      Trace trace = Simulator.simulate(RandomScenarios.of(seed).setup());
      TraceFile.save(trace, file);
      Trace loaded = TraceFile.load(file);
      Report report = Analysis.of(trace).report();
      assertThat(Analysis.of(loaded).report()).isEqualTo(report);
      assertThat(loaded.origin()).isEqualTo(trace.origin());
      assertThat(Scenarios.report(new Replay(loaded)).verdict())
          .as("seed %d", seed)
          .isEqualTo(report.verdict());
    }
  }

  @ParameterizedTest
  @CsvSource({"1, save it again from its scenario", "3, upgrade Gridlock"})
  void anotherVersionIsRefusedWithWhatToDo(int version, String advice) throws IOException {
    Path file = folder.resolve("other.trace");
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(file))) {
      out.write(("{\"format\":\"gridlock-trace\",\"version\":" + version + "}").getBytes(UTF_8));
    }
    assertThatThrownBy(() -> TraceFile.load(file))
        .isInstanceOf(InputException.class)
        .hasMessageContainingAll("version " + version, advice);
  }

  @Test
  void aTraceOfVersionTwoStillOpens() throws URISyntaxException {
    Trace trace = TraceFile.load(Path.of(getClass().getResource("version-2.trace").toURI()));
    assertThat(Analysis.of(trace).report().findings())
        .map(Finding::fix)
        .satisfiesExactly(
            teams -> assertThat(teams).contains("NVSHMEM_MAX_TEAMS=8,"),
            signal -> assertThat(signal).contains("`order=\"release\"`"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"signal-litmus", "mscclpp-all-gather", "nvshmem-teams", "nvshmem-one-returns"})
  void teamsAndSignalsSurvive(String sample) {
    Path file = folder.resolve("device.trace");
    Trace trace = Simulator.simulate(Setup.of(Scenarios.sample(sample)));
    TraceFile.save(trace, file);
    assertThat(Analysis.of(TraceFile.load(file)).report()).isEqualTo(Analysis.of(trace).report());
    assertThat(TraceFile.load(file).teamSlots()).isEqualTo(trace.teamSlots());
  }

  @Test
  void unevenCountsSurvive() {
    assertThat(TraceFile.load(saved()).calls().signatures().values())
        .anyMatch(signature -> signature.sends() != null && signature.sends().size() == 4);
  }

  @Test
  void everyCutAndEveryFlippedByteIsReported() throws IOException {
    Path file = saved();
    byte[] bytes = Files.readAllBytes(file);
    for (int at = 20; at < bytes.length; at += 37) {
      byte[] flipped = bytes.clone();
      flipped[at] ^= 0x55;
      for (byte[] damaged : List.of(Arrays.copyOf(bytes, at), flipped)) {
        Files.write(file, damaged);
        assertThatThrownBy(() -> TraceFile.load(file)).isInstanceOf(InputException.class);
      }
    }
  }

  @Test
  void aFailedWriteKeepsTheOldFile() throws IOException {
    Path file = saved();
    assertThatThrownBy(
            () ->
                AtomicFile.write(
                    file,
                    out -> {
                      out.write(1);
                      throw new IOException("disk full");
                    }))
        .hasMessageContaining("disk full");
    assertThat(TraceFile.recognises(file)).isTrue();
    try (Stream<Path> files = Files.list(folder)) {
      assertThat(files).containsExactly(file);
    }
  }
}
