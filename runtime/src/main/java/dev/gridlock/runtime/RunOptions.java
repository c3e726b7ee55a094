package dev.gridlock.runtime;

import dev.gridlock.runtime.cluster.Launcher;
import dev.gridlock.runtime.work.BackendKind;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/// How to run.
///
/// @param timeout how long nothing may happen before it is a hang; null for the backend's default
/// @param ncclLibrary the `libnccl.so.2` to use; null to look for one
/// @param launcher the `mpirun` or `srun` job of which this process is rank 0, if any
/// @param checkpoint a file that is kept up to date with the trace so far, if any
public record RunOptions(
    BackendKind backend,
    @Nullable Duration timeout,
    @Nullable Path ncclLibrary,
    @Nullable Launcher launcher,
    @Nullable Path checkpoint) {
  public static final RunOptions DEFAULT = on(BackendKind.AUTO);

  public static RunOptions on(BackendKind backend) {
    return new RunOptions(backend, null, null, null, null);
  }

  public RunOptions withTimeout(Duration other) {
    return new RunOptions(backend, other, ncclLibrary, launcher, checkpoint);
  }

  public RunOptions withCheckpoint(Path file) {
    return new RunOptions(backend, timeout, ncclLibrary, launcher, file);
  }

  /// NCCL's progress cannot be observed, so its timeout is longer, and at least a second.
  Duration timeoutOn(BackendKind chosen) {
    if (chosen != BackendKind.NCCL) {
      return Objects.requireNonNullElse(timeout, Duration.ofSeconds(1));
    }
    return timeout == null
        ? Duration.ofSeconds(10)
        : Collections.max(List.of(timeout, Duration.ofSeconds(1)));
  }
}
