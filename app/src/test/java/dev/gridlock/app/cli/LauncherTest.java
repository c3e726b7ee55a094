package dev.gridlock.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Gridlock in awkward surroundings: limits, locales and full disks.
@Timeout(120)
class LauncherTest {
  @TempDir Path folder;

  /// In the script, `"$@"` starts Gridlock.
  private Invocation shell(String script) throws Exception {
    List<String> command = new ArrayList<>(List.of("bash", "-c", script, "bash"));
    command.addAll(Job.gridlock());
    try (Job job = new Job(folder)) {
      int status = job.start(Map.of("RING", Job.sample("ring.grid")), command).waitFor();
      return new Invocation(
          status,
          Files.readString(folder.resolve("0.out")),
          Files.readString(folder.resolve("0.err")));
    }
  }

  @Test
  void itFitsALoginNodesAddressSpace() throws Exception {
    Invocation result = shell("ulimit -v 1048576; \"$@\" simulate $RING --set grouped=true");

    assertThat(result.status()).as(result.err()).isZero();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "GRIDLOCK_JAVA_OPTIONS=-Xmx1gg \"$@\" demo",
        "ulimit -v 2097152; GRIDLOCK_JAVA_OPTIONS=-Xmx8g \"$@\" demo",
        "ulimit -v 400000; \"$@\" demo",
        "\"$@\" simulate $RING --json >/dev/full",
        "\"$@\" check $3/samples/hosts/roce-broken --export 2>&1 >/dev/full | grep error: >&2; exit ${PIPESTATUS[0]}"
      })
  void whatKeepsItFromAnsweringIsOneLineAndStatus2(String script) throws Exception {
    Invocation result = shell(script);

    assertThat(result.status()).isEqualTo(2);
    assertThat(result.out()).isEmpty();
    assertThat(result.err().lines()).hasSize(1);
    assertThat(folder.toFile().list()).containsOnly("0.out", "0.err");
  }

  @Test
  void theTightestCgroupAboveTheProcessCounts() throws Exception {
    Files.createDirectories(folder.resolve("fs/user/session"));
    Files.writeString(folder.resolve("fs/user/session/memory.max"), "max\n");
    Files.writeString(folder.resolve("fs/user/memory.max"), (512 << 20) + "\n");
    Files.writeString(folder.resolve("groups"), "1:cpu:/\n0::/user/session\n");

    assertThat(
            shell("source $3/scripts/jvm.sh; memory=1024; limit_to_cgroup groups fs; echo $memory")
                .out())
        .isEqualTo("512\n");
  }

  @Test
  void aFileNameNeedsNoLocale() throws Exception {
    Invocation result =
        shell(
            "unset LANG LC_ALL LC_CTYPE; f=$'donn\\xc3\\xa9es'; cp $RING $f; \"$@\" simulate $f; rm $f");

    assertThat(result.out()).startsWith("Simulated données");
  }

  @Test
  void aScenarioThatOutgrowsTheHeapIsRefusedAtItsLine() throws Exception {
    Files.writeString(
        folder.resolve("lists.grid"),
        "layout(grid=\"1000x1\")\nx = [rank + i for i in range(200000)]\nworld.barrier()\ny = len(x)\n");

    Invocation result = shell("GRIDLOCK_JAVA_OPTIONS='-Xmx64m -Xmn8m' \"$@\" simulate lists.grid");

    assertThat(result.status()).isEqualTo(2);
    assertThat(result.err()).contains("lists.grid:2", "the ranks need more than");
  }

  @Test
  void aForeignFileIsPassedOverUnread() throws Exception {
    Invocation result =
        shell(
            """
            cp -r $3/samples/captures/pytorch-skipped-all-reduce job
            printf '\\x80\\x02}q\\x00X\\x05\\x00\\x00\\x00state' >job/optimizer_0.pkl
            printf '\\x10\\x00\\x00\\x00\\x00\\x00\\x00\\x00{"w": "\\nNCCL WARN Cuda failure' >job/model.safetensors
            truncate -s 2G job/optimizer_0.pkl
            GRIDLOCK_JAVA_OPTIONS=-Xmx64m "$@" diagnose job --json
            """);

    assertThat(result.status()).as(result.err()).isEqualTo(1);
    assertThat(result.json().get("gaps").toString())
        .contains("Nothing of use", "optimizer_0.pkl", "model.safetensors");
  }

  @Test
  void aSignalDuringASaveLeavesNoFile() throws Exception {
    // The hidden file is a pipe without a reader, so the save waits there for the signal.
    Invocation result =
        shell(
            """
            mkdir saved
            (mkfifo saved/.a.trace.$BASHPID.tmp; exec "$@" simulate $RING --save saved/a.trace) >report &
            until grep -qs -e wait_for_partner -e fifo_open -e pipe_wait /proc/$!/task/*/wchan; do sleep 0.02; done
            kill $!; wait; ls -A saved
            """);

    assertThat(result.out()).isEmpty();
  }
}
