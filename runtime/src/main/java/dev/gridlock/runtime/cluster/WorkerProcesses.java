package dev.gridlock.runtime.cluster;

import dev.gridlock.runtime.work.Cleanup;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.Words;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import tools.jackson.databind.json.JsonMapper;

/// The workers that the hub starts on its own machine.
final class WorkerProcesses implements AutoCloseable {
  /// Each has a JVM and, on a GPU, a context of some hundred megabytes.
  private static final int MOST = 64;

  private final Map<Integer, Process> processes = new ConcurrentHashMap<>();

  static void checkCount(int ranks) {
    if (ranks > MOST) {
      throw new InputException(
          "the nccl backend starts a process for each rank, at most %d on one machine; for %s, use mpirun or srun, or --backend cuda"
              .formatted(MOST, Words.count(ranks, "rank")));
    }
  }

  void start(WorkerConfig config, HubCredentials credentials) throws IOException {
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-XX:-UsePerfData",
                "-cp",
                System.getProperty("java.class.path"),
                Worker.class.getName(),
                JsonMapper.shared().writeValueAsString(config))
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    processes.put(config.rank(), process);
    // Other users can read a command line, so the secret goes through a pipe.
    try (OutputStream input = process.getOutputStream()) {
      input.write(credentials.json());
    }
  }

  void checkAlive() {
    processes.forEach(
        (rank, process) -> {
          if (!process.isAlive()) {
            throw new InputException(
                "the worker for rank " + rank + " " + ending(rank) + " before the run began");
          }
        });
  }

  /// Why a worker's connection closed. It completes "Rank 3 ...".
  String ending(int rank) {
    Process process = processes.get(rank);
    if (process != null) {
      Cleanup.finish(() -> process.waitFor(Duration.ofMillis(500)));
    }
    if (process == null || process.isAlive()) {
      return "closed its connection";
    }
    int status = process.exitValue();
    return status > 128 ? "was killed by signal " + (status - 128) : "exited with status " + status;
  }

  /// A process that hangs in NCCL can only be killed. The driver then frees what it held.
  @Override
  public void close() {
    processes.values().forEach(Process::destroyForcibly);
    processes
        .values()
        .forEach(process -> Cleanup.finish(() -> process.waitFor(Duration.ofSeconds(30))));
  }
}
