package dev.gridlock.app.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gridlock.app.Flags;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/// Runs awkward but healthy commands with and without `capture`, and compares all that they leave.
@Timeout(120)
class CaptureTransparencyTest {
  @TempDir Path root;

  /// Each is a script in which `$RUN` stands before the job. What it writes to files is compared.
  static Stream<String> scripts() throws IOException {
    return Stream.of(Files.readString(Path.of(Job.resource("awkward-jobs.sh"))).split("\n\n", -1))
        .skip(1);
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("scripts")
  void theJobCannotTell(String script) throws Exception {
    String capture =
        Job.gridlock("capture", "--out", root.resolve("run").toString(), "--").stream()
            .map(Flags::quoted)
            .collect(joining(" "));

    Map<String, String> plain = outcome(script, "");
    Map<String, String> captured = outcome(script, capture);

    assertThat(plain).as(script).isNotEmpty();
    assertThat(captured).as(script).isEqualTo(plain);
    assertThat(root.resolve("run/capture.json")).exists();
  }

  private Map<String, String> outcome(String script, String prefix) throws Exception {
    Path folder = Files.createDirectories(root.resolve("job"));
    try (Job job = new Job(folder)) {
      Map<String, String> environment = new HashMap<>(Mpi.ENVIRONMENT);
      environment.put("LC_ALL", "C");
      String text = "await() { until [[ -e $1 ]]; do sleep 0.02; done; }\n" + script;
      Files.writeString(root.resolve("script"), text.replace("$RUN", prefix));
      job.start(environment, List.of("bash", "../script")).waitFor();
    }
    Files.delete(folder.resolve("0.err"));
    Map<String, String> files = new TreeMap<>();
    try (Stream<Path> all = Files.list(folder)) {
      for (Path file : all.toList()) {
        if (Files.size(file) > 0) {
          files.put(file.getFileName().toString(), Files.readString(file, ISO_8859_1));
        }
        Files.delete(file);
      }
    }
    return files;
  }
}
