package dev.gridlock.runtime.capture;

import dev.gridlock.simulator.InputException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/// The library that records a program's calls.
public final class RecordingLibrary {
  private static final List<String> SOURCES =
      List.of(
          "capture_file.h",
          "capture_file.c",
          "linking.h",
          "linking.c",
          "stacks.h",
          "stacks.c",
          "hook.h",
          "hook.c",
          "mpi_abi.h",
          "mpi_abi.c",
          "mpi_requests.h",
          "mpi_requests.c",
          "mpi_counts.h",
          "mpi_counts.c",
          "mpi_forcing.h",
          "mpi_forcing.c",
          "mpi_calls.h",
          "mpi.c",
          "cuda.h",
          "cuda_streams.c",
          "cuda_waits.c",
          "cuda_graphs.c",
          "nccl.c",
          "python.c",
          "gridlock_capture.py",
          "gridlock_operators.py",
          "gridlock_torch.py");

  private RecordingLibrary() {}

  /// The library in the user's cache or, if that cannot hold it, in `spare`.
  ///
  /// @throws InputException if it cannot be built
  public static Path get(Map<String, String> environment, Path spare) {
    return new NativeBuild("capture", "libgridlock-capture.so", SOURCES).get(environment, spare);
  }
}
