package dev.gridlock.app.cli;

import dev.gridlock.runtime.RunOptions;
import dev.gridlock.runtime.cluster.Hub;
import dev.gridlock.runtime.cluster.Launcher;
import dev.gridlock.runtime.cluster.Worker;
import dev.gridlock.runtime.work.BackendKind;
import dev.gridlock.simulator.Words;
import java.nio.file.Path;
import java.time.Duration;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/// The options that say what carries out a real run.
final class BackendOptions {
  @Option(
      names = "--backend",
      paramLabel = "NAME",
      description =
          "host, cuda or nccl. The default, auto, takes nccl if every rank can have a GPU of its own, else cuda, else host.")
  private String backend = "auto";

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "How long nothing may happen before it is a hang. Default: 1s, on nccl 10s.")
  private @Nullable String timeout;

  @Option(names = "--nccl-library", paramLabel = "FILE", description = "The libnccl.so.2 to use.")
  private @Nullable Path ncclLibrary;

  @Option(
      names = "--rendezvous",
      paramLabel = "FILE",
      description =
          "Under mpirun or srun, a file that every host sees. Default: a hidden one in the working folder.")
  private @Nullable Path rendezvous;

  /// Under a launcher, only rank 0 runs the command. The others serve it until it ends.
  int drive(ToIntFunction<RunOptions> command) {
    BackendKind chosen = Words.parse(BackendKind.class, "backend", backend);
    Duration patience = timeout == null ? null : Quantities.duration("--timeout", timeout);
    Launcher launcher = Launcher.detect(System.getenv(), rendezvous).orElse(null);
    if (launcher != null && launcher.rank() > 0) {
      Worker.join(launcher, chosen, ncclLibrary);
    }
    try {
      return command.applyAsInt(new RunOptions(chosen, patience, ncclLibrary, launcher, null));
    } finally {
      if (launcher != null) {
        Hub.dismissWorkers(launcher);
      }
    }
  }
}
