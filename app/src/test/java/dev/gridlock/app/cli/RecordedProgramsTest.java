package dev.gridlock.app.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.gridlock.diagnostics.Diagnosis;
import dev.gridlock.diagnostics.Progress;
import dev.gridlock.diagnostics.capture.CaptureFolder;
import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.trace.Trace;
import dev.gridlock.simulator.traffic.Traffic;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/// Real MPI programs under the recording library, each with its right answer.
class RecordedProgramsTest {
  private static final Pattern PROGRAM =
      Pattern.compile(
          "(?s)// (\\d+) ranks: (\\S+) (\\S+) (\\S+) ?([^\\n]*)\\nstatic void (\\w+)\\(void\\) \\{(?:[^\\n]*}\\n|.*?\\n}\\n)");

  @TempDir static Path folder;

  @TestFactory
  Stream<DynamicTest> onMpi() throws Exception {
    return programsOf("programs.c");
  }

  @TestFactory
  Stream<DynamicTest> onMpiAndNccl() throws Exception {
    String library =
        Mpi.compile(
            "cc", folder.resolve("libnccl.so"), "-shared", "-fPIC", resource("mock_nccl.c"));
    return programsOf(
        "with_nccl.c",
        library,
        Mpi.compile(
            "cc",
            folder.resolve("libcuda.so.1"),
            "-shared",
            "-fPIC",
            "-Wl,-soname,libcuda.so.1",
            resource("mock_cuda.c")),
        "-Wl,-rpath," + folder);
  }

  @Test
  void aStaticNcclIsAGapAndNoRankIsBlamedForWaitingInIt() throws Exception {
    String program =
        Mpi.compile(
            "mpicc",
            folder.resolve("static"),
            resource("with_nccl.c"),
            resource("mock_nccl.c"),
            resource("mock_cuda.c"));
    Path run = folder.resolve("static.out");

    JsonNode report =
        Mpi.record(
            Mpi.run(4, "env", "MOCK_LOG=" + run.resolve("nccl.log"), program, "skipped_on_a_split"),
            true,
            run);

    assertThat(report.get("gaps").toString()).contains("linked statically");
    assertThat(report.get("findings").valueStream().map(finding -> finding.get("cause").asString()))
        .containsExactly("unexplained");
  }

  @Test
  void ranksWithoutTheLibraryAreUnknownAndNotDead() throws Exception {
    String program = Mpi.compile("mpicc", folder.resolve("half"), resource("programs.c"));
    String unrecorded =
        "[ ${OMPI_COMM_WORLD_RANK:-$PMI_RANK} -lt 2 ] || unset LD_PRELOAD; exec \"$@\"";

    JsonNode report =
        Mpi.record(
            Mpi.run(4, "sh", "-c", unrecorded, "sh", program, "skipped_barrier"),
            true,
            2,
            folder.resolve("half.out"));

    assertThat(report.get("findings").toString()).doesNotContain("dead-rank");
    assertThat(report.get("groups").findValuesAsString("state"))
        .containsExactlyInAnyOrder("blocked", "unknown");
    assertThat(report.get("gaps").toString()).contains("Ranks 2 and 3 left no capture file");
  }

  @Test
  void unevenAndNeighbourCollectivesCountTheirBytes() throws Exception {
    String program = Mpi.compile("mpicc", folder.resolve("uneven"), resource("programs.c"));
    Path run = folder.resolve("uneven.out");
    Mpi.record(Mpi.run(4, program, "every_uneven_collective"), false, run);
    Trace trace = Diagnosis.read(List.of(run), Progress.NONE);

    long[][] bytes = new Traffic(trace, Matching.of(trace)).matrix(1);

    // Rank 1 sends 2 ints in each call: to everyone in 5, to rank 0 in 1 more, and to its
    // neighbours in 3 more.
    // In the reduce-scatter, rank r gets r + 1, and so it does from rank 0's scatter.
    assertThat(bytes[1]).containsExactly(4 * (2 * 9 + 1), 0, 4 * (2 * 8 + 3), 4 * (2 * 5 + 4));
    assertThat(bytes[0][2]).isEqualTo(4 * (5 + 3 + 3));
    assertThat(Invocation.of("run --backend host", run).status()).isZero();
  }

  @Test
  void damagedDefinitionsNeverCrashTheReader() throws Exception {
    String program = Mpi.compile("mpicc", folder.resolve("damaged"), resource("programs.c"));
    Path run = folder.resolve("damaged.out");
    Mpi.record(Mpi.run(4, program, "every_uneven_collective"), false, run);
    Path file = CaptureFolder.in(run).getFirst();
    byte[] whole = Files.readAllBytes(file);
    int used = CaptureFolder.pulse(run).headers().getFirst().factsUsed();
    Random random = new Random(1);
    for (int round = 0; round < Integer.getInteger("gridlock.rounds", 30); round++) {
      byte[] damaged = whole.clone();
      for (int hits = 1 + random.nextInt(8); hits > 0; hits--) {
        // Small numbers make one kind of definition into another.
        damaged[256 + (random.nextInt(used) & ~3)] =
            (byte) random.nextInt(random.nextBoolean() ? 12 : 256);
      }
      Files.write(file, damaged);

      assertThat(Invocation.of("diagnose --json", run).json().get("groups"))
          .as("round " + round)
          .isNotEmpty();
    }
  }

  private static String resource(String name) {
    return Job.resource("/programs/" + name);
  }

  private static Stream<DynamicTest> programsOf(String file, String... libraries) throws Exception {
    String program =
        Mpi.compile(
            "mpicc",
            folder.resolve(file + ".bin"),
            Stream.concat(Stream.of(resource(file)), Stream.of(libraries)).toArray(String[]::new));
    String source = Files.readString(Path.of(resource(file)));
    List<MatchResult> programs = PROGRAM.matcher(source).results().toList();
    assertThat(programs).hasSize(source.split(" ranks: ", -1).length - 1);
    return programs.stream()
        .filter(
            each ->
                System.getProperty("gridlock.mpi") == null
                    || !each.group().contains("Only in Open MPI"))
        .map(
            each ->
                dynamicTest(
                    each.group(6),
                    () ->
                        verify(
                            each,
                            source.lines().toList(),
                            Mpi.record(
                                Mpi.run(Integer.parseInt(each.group(1)), program, each.group(6)),
                                List.of("hang", "*").contains(each.group(2)),
                                folder.resolve(each.group(6))))));
  }

  private static void verify(MatchResult expected, List<String> source, JsonNode report) {
    String text = report.toString();
    List<JsonNode> findings = report.get("findings").valueStream().toList();
    if (!expected.group(2).equals("*")) {
      assertThat(report.get("verdict").asString()).as(text).isEqualTo(expected.group(2));
    }
    assertThat(findings.stream().map(finding -> finding.get("cause").asString()))
        .as(text)
        .containsExactlyElementsOf(
            expected.group(3).equals("-") ? List.of() : List.of(expected.group(3)));
    if (!findings.isEmpty() && !expected.group(4).equals("*")) {
      assertThat(findings.getFirst().get("culprit_ranks").toString())
          .as(text)
          .isEqualTo("[" + expected.group(4).replace("-", "") + "]");
    }
    assertThat(text).contains(expected.group(5));
    if (findings.isEmpty() && expected.group(5).isEmpty()) {
      assertThat(report.get("notes")).as(text).isEmpty();
      assertThat(report.get("gaps")).as(text).isEmpty();
    }
    if (expected.group().contains("// cited")) {
      assertThat(
              findings
                  .getFirst()
                  .get("evidence")
                  .valueStream()
                  .filter(each -> each.get("file").asString().endsWith(".c"))
                  .map(each -> source.get(each.get("line").asInt() - 1)))
          .as(text)
          .anyMatch(line -> line.contains("// cited") && expected.group().contains(line));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"mpi", "mpi_f08"})
  void fortranIsSeenWithItsOwnLines(String module) throws Exception {
    String text = Files.readString(Path.of(resource("skipped.f90")));
    Path source =
        Files.writeString(
            folder.resolve(module + "_skipped.f90"),
            module.equals("mpi")
                ? text
                : text.replace("use mpi", "use mpi_f08")
                    .replace("pair, total", "total; type(MPI_Comm) :: pair"));
    String program = Mpi.compile("mpifort", folder.resolve(module), source.toString());

    JsonNode finding =
        Mpi.record(Mpi.run(3, program), true, folder.resolve(module + ".out"))
            .get("findings")
            .get(0);

    assertThat(finding.get("summary").asString())
        .startsWith("Rank 1 skips the all_reduce on `pair`");
    assertThat(finding.get("evidence").get(0).get("line").asInt()).isEqualTo(7);
  }
}
