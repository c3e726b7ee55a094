package dev.gridlock.diagnostics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gridlock.simulator.report.Confidence;
import dev.gridlock.simulator.report.Finding;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Roster;
import dev.gridlock.simulator.trace.Trace;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Real jobs, as they were captured and as users mistreat their files.
class CapturesTest {
  private static final List<Map.Entry<String, String>> CAPTURES =
      List.of(
          Map.entry("cudecomp-4x3", "hang missing-participant 3,8"),
          Map.entry("pytorch-skipped-all-reduce", "hang missing-participant 2"),
          Map.entry("pytorch-slow-checkpoint", "hang stalled-rank 1"));

  @Test
  void eachGivesItsAnswer() {
    CAPTURES.forEach(
        capture ->
            assertThat(Folder.capture(capture.getKey()).answer()).isEqualTo(capture.getValue()));
  }

  @Test
  void partsOfTheEvidenceNameTheSameRanksOrNobody() {
    assertThat(Folder.capture("cudecomp-4x3").only("job.log").answer()).isEqualTo("inconclusive");
    assertThat(Folder.capture("pytorch-skipped-all-reduce").only("nccl.*").answer())
        .isEqualTo("hang missing-participant 2");
    assertThat(
            Folder.capture("pytorch-skipped-all-reduce")
                .only("rank.*")
                .report()
                .culprits()
                .toString())
        .isIn("2", "");
    assertThat(Folder.capture("pytorch-slow-checkpoint").only("nccl.*").answer())
        .isEqualTo("hang stalled-rank 1");
    assertThat(Folder.capture("pytorch-slow-checkpoint").only("rank.*").answer())
        .isEqualTo("hang stalled-rank 1");
  }

  @Test
  void ranksHaveTheirHostsAndAMesh() {
    Roster cudecomp = Folder.capture("cudecomp-4x3").trace().roster();
    assertThat(cudecomp.hostsOf(RankList.of(3, 8))).containsExactly("node0", "node2");
    assertThat(cudecomp.mesh().grid()).hasToString("host=3,gpu=4");
    assertThat(Folder.capture("pytorch-slow-checkpoint").trace().roster().mesh().grid())
        .hasToString("data=2,tensor=2");
  }

  @Test
  void findingsShowTheUsersOwnFrame() {
    Finding stall = Folder.capture("pytorch-slow-checkpoint").report().findings().getFirst();
    assertThat(stall.evidence().getFirst().at()).hasToString("train.py:34");
  }

  @Property(tries = 12, seed = "1")
  void shufflingAndRenamingFilesChangesNothing(@ForAll long seed) {
    Random random = new Random(seed);
    for (var capture : CAPTURES) {
      var files = new ArrayList<>(Folder.capture(capture.getKey()).files.entrySet());
      Collections.shuffle(files, random);
      Folder renamed = new Folder();
      files.forEach(
          file ->
              renamed.with(
                  random.ints(8, 'a', 'q').mapToObj(Character::toString).collect(joining())
                      + "_"
                      + file.getKey().replaceAll("\\D", ""),
                  file.getValue()));
      assertThat(renamed.answer()).isEqualTo(capture.getValue());
    }
  }

  @Property(tries = 20, seed = "2")
  void interleavingLogsBehindAnyLauncherChangesNothing(
      @ForAll long seed, @ForAll JobLog.Launcher launcher, @ForAll boolean withDumps) {
    Random random = new Random(seed);
    for (var capture : CAPTURES.subList(1, 3)) {
      Folder folder = Folder.capture(capture.getKey()).only(withDumps ? ".*" : "rank.*|py.*");
      String expected = folder.answer();
      List<ArrayDeque<String>> logs = new ArrayList<>();
      for (int rank = 0; rank < 4; rank++) {
        String text = folder.text("rank" + rank + ".log");
        folder.files.remove("rank" + rank + ".log");
        int pid = Integer.parseInt(text.substring(text.indexOf("gpu-0")).split(":", 3)[1]);
        String prefix = launcher.prefix(rank, 1, "gpu-0" + rank, pid);
        logs.add(new ArrayDeque<>(text.lines().map(line -> prefix + line + "\n").toList()));
      }
      StringBuilder merged = new StringBuilder();
      while (!logs.isEmpty()) {
        merged.append(logs.get(random.nextInt(logs.size())).removeFirst());
        logs.removeIf(ArrayDeque::isEmpty);
      }
      assertThat(folder.with("merged.out", merged.toString()).answer()).isEqualTo(expected);
    }
  }

  @Property(tries = 60, seed = "3")
  void losingEvidenceNeverProvesAnInnocentRankGuilty(@ForAll long seed) {
    Random random = new Random(seed);
    var capture = CAPTURES.get(random.nextInt(CAPTURES.size()));
    Folder folder = Folder.capture(capture.getKey());
    RankList guilty = folder.report().culprits();
    if (random.nextBoolean()) {
      int rank = random.nextInt(4);
      folder.files.keySet().removeIf(name -> name.matches(".*rank_?" + rank + "(\\D.*)?"));
    } else {
      String name = List.copyOf(folder.files.keySet()).get(random.nextInt(folder.files.size()));
      folder.files.compute(
          name, (_, content) -> Arrays.copyOf(content, random.nextInt(content.length)));
    }
    for (Finding finding : folder.report().findings()) {
      if (finding.confidence() == Confidence.PROVEN) {
        assertThat(finding.culprits().without(guilty).isEmpty()).as(finding.summary()).isTrue();
      }
    }
  }

  @Test
  void filesSavedOnWindowsOrPastedFromATerminalGiveTheSameAnswer(@TempDir Path directory)
      throws IOException {
    List<Function<String, byte[]>> savings =
        List.of(
            text -> ("\ufeff" + text.replace("\n", "\r\n")).getBytes(UTF_8),
            text -> text.replace(' ', '\u00a0').getBytes(UTF_8),
            text -> ("\ufeff" + text.replace("\n", "\r\n")).getBytes(StandardCharsets.UTF_16LE),
            text ->
                ("me@login:~$ cat file\n"
                        + text.replace("NCCL", "\u001b[01;31m\u001b[KNCCL\u001b[m\u001b[K")
                            .replace("\n", "   \n"))
                    .getBytes(UTF_8));
    for (var saving : savings) {
      Folder folder = Folder.capture("cudecomp-4x3");
      folder.files.replaceAll((_, content) -> saving.apply(new String(content, UTF_8)));
      Trace trace = Diagnosis.read(List.of(folder.writeTo(directory)), Progress.NONE);
      assertThat(Folder.answer(Diagnosis.report(trace))).isEqualTo("hang missing-participant 3,8");
    }
  }

  @Test
  void stacksWithoutHostsAreExplainedByBlocksOfRanks() {
    assertThat(Folder.capture("cudecomp-4x3").only("gdb.*").answer())
        .isEqualTo("hang missing-participant 3,8");
  }

  @Test
  void logsStandInForAMissingDump() {
    assertThat(Folder.capture("pytorch-skipped-all-reduce").only(".*log|.*rank_[013]").answer())
        .isEqualTo("hang missing-participant 2");
  }

  @Test
  void dumpsThatAreNumberedFromOneAreRefused() throws IOException {
    Folder renamed = Folder.capture("pytorch-skipped-all-reduce").only("none");
    for (int rank = 0; rank < 4; rank++) {
      renamed =
          renamed.with(
              "dump" + (rank + 1),
              Files.readAllBytes(
                  Path.of(
                      System.getProperty("gridlock.root"),
                      "samples/captures/pytorch-skipped-all-reduce/nccl_trace_rank_" + rank)));
    }

    assertThatThrownBy(renamed::answer).hasMessageContaining("counting from 0");
  }

  /// Ranks 3 and 8 alone make a call on their nodes, wherever their node mates have gone.
  @ParameterizedTest
  @CsvSource({
    "PMPI_Barrier,",
    "PMPI_Finalize,",
    "cudaDeviceSynchronize,",
    "ncclGroupEnd, 3",
    "ncclGroupEnd, 6"
  })
  void ranksThatAloneMakeACallOnTheirNodesAreBlamed(String elsewhere, Integer distance) {
    Folder folder = Folder.capture("cudecomp-4x3").only("job.log");
    StringBuilder log = new StringBuilder(folder.text("job.log"));
    for (int rank = 0; rank < 12; rank++) {
      String call =
          rank == 3 || rank == 8 ? "PMPI_Allreduce" : rank / 4 == 1 ? "PMPI_Comm_split" : elsewhere;
      folder.with(
          "stack.rank" + rank,
          "#0  0x7f in sched_yield () from libc.so.6\n#1  0x7f in "
              + call
              + " () from libx.so\n#2  0x55 in main () at s.cc:"
              + call.length()
              + "\n");
      Matcher process =
          Pattern.compile("(\\S+ \\[0] NCCL INFO )ncclCommInitRank (comm \\S+) rank " + rank + " ")
              .matcher(log);
      if (distance != null && call.equals(elsewhere) && process.find()) {
        log.append(
            process.group(1)
                + "Recv: opCount 0 sendbuff (nil) recvbuff 0x7f count 8 datatype 0 op 0 root "
                + (rank < 3 ? rank + distance : rank - distance)
                + " "
                + process.group(2)
                + " [nranks=12] stream (nil)\n");
      }
    }
    assertThat(folder.with("job.log", log.toString()).answer())
        .isEqualTo("hang missing-participant 3,8");
  }

  @Test
  void aRankThatTimedOutIsNotBlamedForItsMissingDump() {
    Folder folder = Folder.capture("pytorch-skipped-all-reduce").only("(?!nccl_trace_rank_3).*");
    assertThat(folder.report().culprits().toString()).isIn("2", "");
  }
}
