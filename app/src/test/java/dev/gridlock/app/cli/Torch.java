package dev.gridlock.app.cli;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gridlock.simulator.ExternalCommand;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/// The first Python on the `PATH` that has PyTorch, and the jobs of `torch_jobs.py`.
final class Torch {
  static final String JOBS = Job.resource("/programs/torch_jobs.py");
  private static final String PROBE =
      "import importlib.util; print(bool(importlib.util.find_spec('torch')))";
  private static final Optional<String> PYTHON =
      Stream.of(System.getenv("PATH").split(":", -1))
          .map(folder -> Path.of(folder, "python3").toString())
          .filter(
              python ->
                  ExternalCommand.output(List.of(python, "-c", PROBE), Duration.ofMinutes(1))
                      .equals(Optional.of("True\n")))
          .findFirst();

  private Torch() {}

  /// Without one, the test is skipped.
  static String python() {
    assumeTrue(PYTHON.isPresent(), "no python3 on the PATH has PyTorch");
    return PYTHON.orElseThrow();
  }

  /// Four ranks that are forked from one process, which is quicker than torchrun.
  static List<String> forked(String job) {
    return List.of(python(), JOBS, "--fork", "4", job);
  }
}
