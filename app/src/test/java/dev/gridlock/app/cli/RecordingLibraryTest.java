package dev.gridlock.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/// The recording library among other libraries: it passes each call to the one that the caller
/// would have reached, and reads only an ABI that it knows.
class RecordingLibraryTest {
  @TempDir static Path built;
  @TempDir Path folder;

  private static String compile(String compiler, String name, String source, String... flags)
      throws Exception {
    return Mpi.compile(
        compiler,
        built.resolve(name),
        Stream.concat(Stream.of("-fPIC", Job.resource("/programs/" + source)), Stream.of(flags))
            .toArray(String[]::new));
  }

  /// Copies 3 and 4 version their symbols, as CUDA's runtimes do.
  @BeforeAll
  static void compileCopies() throws Exception {
    compile("cc", "host", "copies.c", "-ldl");
    for (int copy = 1; copy <= 4; copy++) {
      String library =
          compile(
              "cc",
              "copy" + copy,
              "copies.c",
              "-shared",
              "-DCOPY=" + copy,
              copy > 2 ? "-Wl,--default-symver" : "-O0");
      compile("cc", "user" + copy, "copies.c", "-shared", "-DUSER", library);
    }
    // This module names no library, and gets one from whoever loads it.
    String bare = compile("cc", "bare", "copies.c", "-shared", "-DUSER");
    Mpi.compile(
        "cc",
        built.resolve("bundle"),
        "-shared",
        "-Wl,--no-as-needed",
        bare,
        built.resolve("copy2").toString());
  }

  @ParameterizedTest
  @CsvSource({
    "user1 user2, 111 222",
    "copy1 user2, 222",
    "+copy1 user2, 111",
    "user2 +copy1, 222",
    "+copy3 user4 user3, 444 333",
    "copy1 bundle, 222"
  })
  void eachCallReachesTheCopyThatItWouldHaveReached(String modules, String answers)
      throws Exception {
    List<String> command =
        Stream.of(("host " + modules).split(" "))
            .map(word -> word.replaceFirst("\\w+", built + "/$0"))
            .toList();
    Process unrecorded = new ProcessBuilder(command).start();

    Mpi.record(command, false, folder);

    assertThat(Files.readString(folder.resolve("output.log")).strip())
        .isEqualTo(unrecorded.inputReader().readLine().strip())
        .isEqualTo(answers);
  }

  private JsonNode recordOnAbi(int version) throws Exception {
    String library =
        compile("cc", "libmpi" + version + ".so", "mock_mpi.c", "-shared", "-DABI=" + version);
    JsonNode report =
        Mpi.record(
            List.of(compile("cc", "on" + version, "mock_mpi.c", "-DPROGRAM", library)),
            false,
            folder);
    assertThat(folder.resolve("capture.json")).content().containsPattern("\"exit_status\" *: 0");
    return report;
  }

  @Test
  void theStandardAbiIsKnownAlthoughTheLibraryHasOpenMpisSymbols() throws Exception {
    JsonNode report = recordOnAbi(1);

    assertThat(report.get("verdict").asString()).isEqualTo("healthy");
    assertThat(report.get("gaps")).isEmpty();
    assertThat(report.toString()).doesNotContain("never receives");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2})
  void anUnknownAbiIsLeftAloneAndIsAGap(int version) throws Exception {
    assertThat(recordOnAbi(version).get("gaps").toString()).contains("whose ABI it does not know");
  }

  @Test
  void aCallInALibraryIsShownAtTheUsersOwnLine() throws Exception {
    String library = compile("mpicc", "libstore.so", "in_library.c", "-shared", "-DLIBRARY", "-s");

    JsonNode report =
        Mpi.record(Mpi.run(3, compile("mpicc", "writer", "in_library.c", library)), true, folder);

    JsonNode finding = report.get("findings").get(0);
    assertThat(finding.get("culprit_ranks")).hasToString("[1]");
    assertThat(finding.get("evidence").toString())
        .contains(
            "`store_write`, from `main` at in_library.c:16",
            "`store_close`, from `main` at in_library.c:17");
    assertThat(report.get("groups").findValuesAsString("where"))
        .allMatch(where -> where.contains("in_library.c:1"));
    assertThat(report.get("gaps")).isEmpty();
  }
}
