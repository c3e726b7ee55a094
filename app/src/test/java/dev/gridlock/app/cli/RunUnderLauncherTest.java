package dev.gridlock.app.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gridlock.simulator.store.TraceFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/// The `host` backend with a process for each rank.
@Timeout(180)
class RunUnderLauncherTest {
  private static final String ENDLESS =
      """
      comm = nccl_init(world)
      for step in range(100000):
          comm.all_reduce(count=1000)
          sync()
          compute(ms=5)
      """;

  @TempDir Path folder;

  private List<Process> startEndless(Job job) throws IOException, InterruptedException {
    Files.writeString(folder.resolve("endless.grid"), ENDLESS);
    List<Process> tasks =
        job.srun(3, "run", "endless.grid", "--backend", "host", "--json", "--save", "run.trace");
    job.awaitCalls(tasks.getFirst(), "run.trace", 20);
    return tasks;
  }

  private static void awaitEnd(List<ProcessHandle> workers) {
    assertThat(workers)
        .hasSize(3)
        .allSatisfy(worker -> assertThat(worker.onExit()).succeedsWithin(Duration.ofMinutes(1)));
  }

  private static List<ProcessHandle> workers(List<Process> tasks) {
    return Stream.concat(tasks.getFirst().children(), tasks.stream().skip(1).map(Process::toHandle))
        .toList();
  }

  @Test
  void openMpiSpreadsARunOverTwoHosts() throws Exception {
    try (Job job = new Job(folder);
        InputStream script = getClass().getResourceAsStream("two-hosts.sh")) {
      String probe =
          "command -v mpirun.openmpi && command -v ip && unshare -rnm ip link add switch type bridge";
      assumeTrue(
          job.start(Map.of(), List.of("sh", "-c", probe)).waitFor() == 0,
          "needs Open MPI, iproute2 and network namespaces");
      Files.copy(script, folder.resolve("two-hosts.sh"));
      List<String> command = new ArrayList<>(List.of("unshare", "-rnm", "sh", "two-hosts.sh"));
      command.addAll(
          Job.gridlock(
              "run", Job.sample("cudecomp.grid"), "--grid", "2x2", "--backend", "host", "--json"));

      JsonNode report = job.report(job.start(Map.of(), command));

      assertThat(report.at("/verdict").asString()).isEqualTo("healthy");
      assertThat(report.at("/run/description").asString()).startsWith("4 processes on 2 hosts");
      assertThat(report.at("/run/elements_checked").asLong()).isEqualTo(4 * 64 * 64 * 64);
    }
  }

  @Test
  void aKilledWorkerIsADeadRank() throws Exception {
    try (Job job = new Job(folder)) {
      List<Process> tasks = startEndless(job);
      List<ProcessHandle> workers = workers(tasks);

      tasks.get(2).destroyForcibly();

      JsonNode report = job.report(tasks.getFirst());
      assertThat(report.at("/findings/0/cause").asString()).isEqualTo("dead-rank");
      assertThat(report.at("/findings/0/culprit_ranks").toString()).isEqualTo("[2]");
      awaitEnd(workers);
    }
  }

  @Test
  void aSignalToAllProcessesBlamesNobodyAndSavesTheTrace() throws Exception {
    try (Job job = new Job(folder)) {
      List<Process> tasks = startEndless(job);
      List<ProcessHandle> workers = workers(tasks);

      workers.forEach(ProcessHandle::destroy);
      tasks.getFirst().toHandle().destroy();

      JsonNode report = job.report(tasks.getFirst());
      assertThat(report.at("/verdict").asString()).isEqualTo("inconclusive");
      assertThat(report.at("/run/interrupted").asBoolean()).isTrue();
      assertThat(TraceFile.load(folder.resolve("run.trace")).calls().size()).isGreaterThan(20);
      awaitEnd(workers);
    }
  }

  @Test
  void aKilledParentLeavesATraceAndNoWorker() throws Exception {
    try (Job job = new Job(folder)) {
      List<Process> tasks = startEndless(job);
      List<ProcessHandle> workers = workers(tasks);

      tasks.getFirst().destroyForcibly();

      awaitEnd(workers);
      assertThat(TraceFile.load(folder.resolve("run.trace")).roster().size()).isEqualTo(3);
    }
  }

  @Test
  void aMistakeThatOnlyRankZeroSeesEndsAllRanks() throws Exception {
    try (Job job = new Job(folder)) {
      List<Process> tasks = job.srun(2, "run", "no-such.grid", "--backend", "host");

      assertThat(tasks.getFirst().waitFor()).isEqualTo(2);
      // One that gives up on rank 0 exits with 2.
      assertThat(tasks.getLast().waitFor()).isZero();
      assertThat(folder).isDirectoryNotContaining("glob:**/.gridlock*");
    }
  }

  @ParameterizedTest
  @CsvSource({"3, sockets", "2, any"})
  void allRanksUseOneNetworkWhenSomeShareAGpu(int ranks, String network) throws Exception {
    assumeTrue(System.getProperty("os.arch").equals("amd64"), "JCuda needs x86-64");
    String library =
        Mpi.compile(
            "cc",
            folder.resolve("libcuda.so.1"),
            "-shared",
            "-fPIC",
            Job.resource("/programs/two_gpus.c"));
    Files.writeString(folder.resolve("idle.grid"), "world.barrier()\n");
    try (Job job = new Job(folder)) {
      job.report(
          job.start(
              Map.of("LD_LIBRARY_PATH", folder.toString()),
              Job.gridlock(
                  "run",
                  "idle.grid",
                  "--ranks",
                  "" + ranks,
                  "--backend",
                  "nccl",
                  "--nccl-library",
                  library,
                  "--json")));
    }

    assertThat(Files.readAllLines(folder.resolve("networks"))).hasSize(ranks).containsOnly(network);
  }
}
