package dev.gridlock.runtime.dryrun;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gridlock.runtime.capture.NativeBuild;
import dev.gridlock.simulator.InputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.Stream;

/// A command under `sandbox.c`. Its processes end with this one, however that ends.
final class Sandbox {
  private static final NativeBuild PROGRAM =
      new NativeBuild("sandbox", "gridlock-sandbox", List.of(PretendedJob.RESOURCES + "sandbox.c"));
  private static final int NOT_FOUND = 127;

  private final Path scratch;
  private final String program;
  private final Process process;

  /// @param scratch a private folder. Like `shared`, its `run` can really be written.
  /// @param job its command, folder, variables and output
  Sandbox(ProcessBuilder job, boolean isolated, Path scratch, Path shared) throws IOException {
    this.scratch = scratch;
    program = job.command().getFirst();
    List<String> command =
        new ArrayList<>(
            List.of(
                PROGRAM.get(System.getenv(), shared).toString(),
                isolated ? "isolated" : "open",
                scratch.toString(),
                shared.toString()));
    command.addAll(job.command());
    process = job.command(command).start();
  }

  /// The command's exit status, if it ends within this time.
  ///
  /// @throws InputException if it could not be started
  OptionalInt await(Duration time) throws InterruptedException {
    if (!process.waitFor(time)) {
      return OptionalInt.empty();
    }
    String refusal = read("refusal");
    if (!refusal.isEmpty()) {
      throw new InputException(
          process.exitValue() == NOT_FOUND
              ? "cannot start `" + program + "`: " + refusal
              : "this machine has no sandbox for a dry run ("
                  + refusal
                  + "). Without one, the program can overwrite your files with made-up data and reach the network. To accept that, add --no-sandbox.");
    }
    return OptionalInt.of(process.exitValue());
  }

  Stream<ProcessHandle> processes() {
    return process.descendants();
  }

  /// Kills all its processes at once, and waits for that.
  void stop() {
    try {
      process.getOutputStream().close();
    } catch (IOException _) {
      // It has ended already.
    }
    process.onExit().join();
  }

  /// After its end, what it did to each file in the scratch layer: `created`, `changed` or
  /// `deleted`.
  List<Map.Entry<Path, String>> changes() {
    return Stream.of(read("changes").split("\0", -1))
        .filter(line -> line.length() > 1 && !line.contains("/__pycache__/"))
        .map(
            line -> {
              Path file = Path.of(line.substring(1));
              return Map.entry(
                  file,
                  line.startsWith("-")
                      ? "deleted"
                      : Files.exists(file, LinkOption.NOFOLLOW_LINKS) ? "changed" : "created");
            })
        .sorted(
            Map.Entry.<Path, String>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
        .toList();
  }

  private String read(String file) {
    try {
      return new String(Files.readAllBytes(scratch.resolve(file)), UTF_8);
    } catch (IOException e) {
      throw InputException.cannot("read", scratch.resolve(file), e);
    }
  }
}
