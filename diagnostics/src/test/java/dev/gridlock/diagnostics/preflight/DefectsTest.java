package dev.gridlock.diagnostics.preflight;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gridlock.diagnostics.nccl.Defect;
import dev.gridlock.diagnostics.nccl.Defects;
import dev.gridlock.diagnostics.nccl.Release;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.report.Finding;
import dev.gridlock.simulator.report.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DefectsTest {
  private static final String ROW =
      "\"id\": \"ours\", \"symptom\": \"it hangs\", \"remedy\": \"Upgrade.\", \"source\": \"ticket 7\"";

  private static List<Sketch> pair(String gpu, String version) {
    return Sketch.several(
        2,
        host -> host.roce().but(it -> it.gpus = List.of(gpu)).nccl = version,
        "eth0 10.0.0.#/24");
  }

  private static List<Defect> table(Path folder, String rows) throws IOException {
    Path file = Files.createDirectories(folder.resolve("gridlock")).resolve("defects.json");
    Files.writeString(file, "{\"version\": 1, \"defects\": [\r\n" + rows + "]}");
    return Defects.installed(Map.of("XDG_CONFIG_HOME", folder.toString()));
  }

  @ParameterizedTest
  @CsvSource({
    "NVIDIA GB10, 2.27.7, true", "NVIDIA GB10, 2.30.3, true", "NVIDIA GB10, 2.30.4, false",
    "NVIDIA GB100, 2.30.3, false", "NVIDIA B200, 2.30.3, false",
        "NVIDIA H100 80GB HBM3, 2.18.1, true",
    "NVIDIA H100 80GB HBM3, 2.18.3, false"
  })
  void aDefectNeedsItsGpuAndItsVersions(String gpu, String version, boolean found) {
    assertThat(Sketch.answer(pair(gpu, version)))
        .isEqualTo(found ? "platform-defect [n1, n2]" : "healthy");
  }

  @Test
  void theSparksRemedyIsWholeAndKeepsGuessesApart() {
    List<Sketch> sparks = pair("NVIDIA GB10", "2.30.3");
    Finding finding = sparks.getFirst().report().findings().getFirst();
    assertThat(finding.fix())
        .contains("2.30.4", "NCCL_MNNVL_ENABLE=0", "window buffers", "NCCL_SYMMETRIC");
    assertThat(finding.explanation())
        .map(line -> line.split(":", 2)[0])
        .containsExactly("Verified", "Guessed", "Source");
    Export export = Export.of(Sketch.described(sparks), Defects.builtIn());
    assertThat(export.added()).containsEntry("NCCL_MNNVL_ENABLE", "0");
    assertThat(export.outcome().report().findings()).isEmpty();
    assertThat(export.outcome().report().notes().toString()).contains("do without window buffers");
    sparks.getLast().nccl = "2.30.4";
    assertThat(Sketch.answer(sparks)).isEqualTo("version-mismatch []; platform-defect [n1]");
  }

  @Test
  void everyRowIsReportedUpToItsFixAndNoFurther() {
    for (Defect defect : Defects.builtIn()) {
      Release fixed = defect.fixed();
      Release last = new Release(fixed.major(), fixed.minor(), fixed.patch() - 1);
      for (Release release : List.of(last, fixed)) {
        List<Sketch> hosts =
            pair(defect.gpus().isEmpty() ? "L4" : defect.gpus().getFirst(), release.toString());
        hosts.getLast().cpu = "aarch64";
        hosts.getLast().gpus = List.of("A10");
        defect.when().stream()
            .limit(1)
            .forEach(setting -> hosts.forEach(host -> host.set(setting.toString())));
        Report report = Sketch.report(hosts);
        Object said = defect.doubts() == null ? report.notes() : report.findings();
        assertThat(said.toString().contains(defect.symptom()))
            .as("%s on %s", defect.id(), release)
            .isEqualTo(release.equals(last));
      }
      assertThat(defect.provenance()).hasSize(3);
    }
  }

  @Test
  void usersAddRowsAndReplaceOurs(@TempDir Path folder) throws IOException {
    List<Defect> defects =
        table(
            folder,
            "{"
                + ROW
                + ", \"gpus\": \"l40s\", \"from\": \"2.29\"}, // ours\n{"
                + ROW.replace("ours", "gb10-window-buffers")
                + ", \"fixed\": \"2.0\"},");
    assertThat(
            Preflight.of(Sketch.described(pair("NVIDIA L40S", "2.30.7")), defects)
                .report()
                .findings())
        .map(Finding::fix)
        .containsExactly("Upgrade.");
    assertThat(
            Preflight.of(Sketch.described(pair("NVIDIA GB10", "2.30.3")), defects)
                .report()
                .findings())
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "gpu": "L4"                      | did you mean `gpus`
          "fixed": "soon"                  | a version such as
          "from": "2.30", "fixed": "2.29"  | later than
          "needs": ["luck"]                | choose from
          "workarounds": ["rm -rf"]        | settings such as
          "cues": ["a"]                    | phrases of 6
          "gpus": [                        | not valid JSON
          """)
  void aMistakeInTheTableNamesItsLine(String fields, String message, @TempDir Path folder) {
    assertThatThrownBy(() -> table(folder, "{" + ROW + ", " + fields + "}"))
        .isInstanceOf(InputException.class)
        .hasMessageContainingAll("defects.json:2", message);
  }
}
