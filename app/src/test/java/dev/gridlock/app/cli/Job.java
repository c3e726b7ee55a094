package dev.gridlock.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gridlock.simulator.store.TraceFile;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/// The processes of one test, each a real `gridlock`, in a folder of their own.
final class Job implements AutoCloseable {
  private final Path folder;
  private final List<Process> processes = new ArrayList<>();

  Job(Path folder) {
    this.folder = folder;
  }

  static String sample(String name) {
    return Path.of(System.getProperty("gridlock.root"), "samples", name).toString();
  }

  static String resource(String name) {
    return Path.of(URI.create(Job.class.getResource(name).toString())).toString();
  }

  /// The command line that starts Gridlock through the launcher's scripts, on the tests' classes.
  static List<String> gridlock(String... arguments) {
    List<String> command = new ArrayList<>(List.of("bash", resource("gridlock.sh")));
    Stream.of("gridlock.root", "java.home", "java.class.path")
        .forEach(property -> command.add(System.getProperty(property)));
    command.addAll(List.of(arguments));
    return command;
  }

  Process start(Map<String, String> environment, List<String> command) throws IOException {
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    builder.environment().putAll(environment);
    processes.add(
        builder
            .redirectOutput(file(processes.size(), "out").toFile())
            .redirectError(file(processes.size(), "err").toFile())
            .start());
    return processes.getLast();
  }

  /// One process for each rank, with the variables that `srun` sets.
  List<Process> srun(int ranks, String... arguments) throws IOException {
    List<Process> tasks = new ArrayList<>();
    for (int rank = 0; rank < ranks; rank++) {
      tasks.add(
          start(
              Map.of(
                  "SLURM_PROCID",
                  "" + rank,
                  "SLURM_LOCALID",
                  "" + rank,
                  "SLURM_STEP_NUM_TASKS",
                  "" + ranks,
                  "SLURM_STEP_NUM_NODES",
                  "1"),
              gridlock(arguments)));
    }
    return tasks;
  }

  /// Waits for the process to end, and reads the JSON that it printed.
  JsonNode report(Process process) throws IOException, InterruptedException {
    process.waitFor();
    String printed = Files.readString(file(processes.indexOf(process), "out"));
    assertThat(printed).as(Files.readString(standardError(process))).startsWith("{");
    return JsonMapper.shared().readTree(printed);
  }

  /// Waits until a run's `--save` file shows that its ranks are at work.
  void awaitCalls(Process process, String savedTrace, int calls) throws InterruptedException {
    Path file = folder.resolve(savedTrace);
    while (!Files.exists(file) || TraceFile.load(file).calls().size() < calls) {
      assertThat(process.isAlive()).isTrue();
      Thread.sleep(50);
    }
  }

  Path standardError(Process process) {
    return file(processes.indexOf(process), "err");
  }

  private Path file(int process, String stream) {
    return folder.resolve(process + "." + stream);
  }

  @Override
  public void close() {
    processes.forEach(process -> process.descendants().forEach(ProcessHandle::destroyForcibly));
    processes.forEach(Process::destroyForcibly);
  }
}
