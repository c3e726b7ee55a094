package dev.gridlock.runtime.attach;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gridlock.runtime.capture.Proc;
import dev.gridlock.runtime.capture.Rank;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Trees of shells with launchers' variables. Each rank is a `sleep` for 600 seconds plus its
/// number.
@Timeout(60)
class LocalJobTest {
  private final String id = "TORCHELASTIC_RUN_ID=" + UUID.randomUUID();
  private final List<Process> started = new ArrayList<>();

  @TempDir Path folder;

  @AfterEach
  void stop() {
    for (Process process : started) {
      process.descendants().toList().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly();
    }
  }

  private static String shell(String variables, List<String> commands) {
    String script =
        commands.stream().map(each -> each + " & ").collect(Collectors.joining()) + "wait";
    return "env " + variables + " sh -c '" + script.replace("'", "'\\''") + "'";
  }

  private List<String> ranks(String variables, int... numbers) {
    return IntStream.of(numbers)
        .mapToObj(rank -> "env " + id + " " + variables.formatted(rank) + " sleep " + (600 + rank))
        .toList();
  }

  private long start(String command, int sleepers) throws Exception {
    ProcessBuilder builder =
        new ProcessBuilder("sh", "-c", "exec " + command).directory(folder.toFile());
    builder.environment().keySet().retainAll(List.of("PATH"));
    started.add(builder.start());
    while (started
            .getLast()
            .descendants()
            .filter(each -> Proc.text(each.pid() + "/cmdline").startsWith("sleep"))
            .count()
        < sleepers) {
      Thread.sleep(10);
    }
    return started.getLast().pid();
  }

  private static void assertRanks(LocalJob job, int size, Integer... numbers) {
    assertThat(job.ranks()).extracting(Rank::number).containsExactlyInAnyOrder(numbers);
    for (Rank rank : job.ranks()) {
      assertThat(Proc.text(rank.pid() + "/cmdline"))
          .isEqualTo("sleep\0" + (600 + rank.number()) + "\0");
      assertThat(rank.size()).isEqualTo(size);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "RANK=%d WORLD_SIZE=8",
        "OMPI_COMM_WORLD_RANK=%1$d PMIX_RANK=%1$d OMPI_COMM_WORLD_SIZE=8",
        "PMI_RANK=%d PMI_SIZE=8",
        "SLURM_PROCID=%d SLURM_STEP_ID=1 SLURM_STEP_NUM_TASKS=8"
      })
  void theInnermostLauncherNumbersTheRanksHoweverTheyAreWrapped(String variables) throws Exception {
    Random random = new Random(variables.hashCode());
    for (String outer :
        List.of(
            "",
            "SLURM_PROCID=0",
            "SLURM_PROCID=1 SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=2",
            "RANK=1 WORLD_SIZE=2")) {
      List<String> wrapped = new ArrayList<>();
      for (int rank : List.of(1, 5, 6)) {
        String command = "sleep " + (600 + rank);
        for (int depth = random.nextInt(3); depth > 0; depth--) {
          command = shell("", List.of(command));
        }
        wrapped.add("env " + id + started.size() + " " + variables.formatted(rank) + " " + command);
      }
      LocalJob job = LocalJob.around(start(shell(outer, wrapped), 3));

      assertRanks(job, 8, 1, 5, 6);
      assertRanks(LocalJob.around(job.ranks().getLast().pid()), 8, 1, 5, 6);
    }
  }

  @Test
  void aRankLeadsToItsOwnRunAndTwoRunsAreNoJob() throws Exception {
    String run = shell("", ranks("RANK=%d WORLD_SIZE=4", 0, 1));
    long both = start(shell("", List.of(run, run)), 4);
    ProcessHandle launcher = started.getFirst().children().findFirst().orElseThrow();

    LocalJob job = LocalJob.around(launcher.children().findFirst().orElseThrow().pid());

    assertThat(job.ranks())
        .hasSize(2)
        .allMatch(rank -> rank.process().parent().orElseThrow().equals(launcher));
    assertThatThrownBy(() -> LocalJob.around(both))
        .hasMessageContainingAll("several jobs", "--pid");
  }

  @Test
  void aSlurmJobIsItsTasksWithTheOutputOfItsBatchScript() throws Exception {
    String job = "" + ProcessHandle.current().pid() + "0001";
    List<String> commands =
        new ArrayList<>(ranks("SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=2 SLURM_PROCID=%d", 0, 1));
    commands.add("sleep 900");
    start(shell("SLURM_PROCID=0 SLURM_JOB_ID=" + job, commands) + " >slurm.out 2>&1", 3);

    LocalJob found = LocalJob.marked(Map.of("SLURM_JOB_ID", job, "SLURM_STEP_ID", "0"));

    assertRanks(found, 2, 0, 1);
    assertThat(JobFiles.logs(found))
        .extracting(log -> log.name() + " " + log.rank())
        .containsExactly("slurm.out -1");
  }

  @Test
  void outputIsFoundBehindTeeAndInEachRanksOwnFile() throws Exception {
    List<String> ranks = ranks("RANK=%1$d WORLD_SIZE=2 2>errors.%1$d", 0, 1);
    start(shell("", List.of(shell("", ranks) + " | tee all.log")), 2);
    ProcessHandle rank =
        started
            .getFirst()
            .descendants()
            .filter(each -> Proc.text(each.pid() + "/cmdline").startsWith("sleep"))
            .findFirst()
            .orElseThrow();
    while (JobFiles.logs(LocalJob.around(rank.pid())).size() < 3) {
      Thread.sleep(10);
    }

    assertThat(JobFiles.logs(LocalJob.around(rank.pid())))
        .extracting(log -> log.name() + " " + log.rank())
        .containsExactlyInAnyOrder("errors.0 0", "errors.1 1", "all.log -1");
  }

  @Test
  void aProcessWithoutRanksIsRefused() throws Exception {
    long pid = start(shell("", List.of("sleep 600")), 1);

    assertThatThrownBy(() -> LocalJob.around(pid)).hasMessageContaining("name the launcher");
    assertThatThrownBy(() -> LocalJob.around(Integer.MAX_VALUE)).hasMessageContaining("no process");
  }
}
