package dev.gridlock.runtime.capture;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.gridlock.simulator.InputException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32C;

/// Builds the library that records a program's calls, once for each compiler and version.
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
  private static final String NAME = "libgridlock-capture.so";

  private RecordingLibrary() {}

  /// The library in the user's cache or, if that cannot hold it, in `spare`.
  ///
  /// @throws InputException if it cannot be built
  public static Path get(Map<String, String> environment, Path spare) {
    List<String> compiler = List.of(setting(environment, "CC", "cc").split("\\s+"));
    Path cache =
        Path.of(
                setting(
                    environment,
                    "XDG_CACHE_HOME",
                    setting(environment, "HOME", spare.toString()) + "/.cache"),
                "gridlock")
            .toAbsolutePath();
    try {
      String name = "capture-" + fingerprint(compiler);
      for (Path folder : List.of(cache.resolve(name), spare.toAbsolutePath().resolve("." + name))) {
        Path library = folder.resolve(NAME);
        // LD_PRELOAD is split at both.
        if (!library.toString().matches(".*[ :].*")
            && (Files.isRegularFile(library) || isWritable(folder))) {
          return Files.isRegularFile(library) ? library : build(compiler, library);
        }
      }
      throw new InputException(
          "there is no place for the library; set XDG_CACHE_HOME to a writable folder without spaces or colons");
    } catch (IOException e) {
      throw InputException.cannot("build the library in", cache, e);
    }
  }

  private static String setting(Map<String, String> environment, String name, String otherwise) {
    String value = environment.getOrDefault(name, "").strip();
    return value.isEmpty() ? otherwise : value;
  }

  private static boolean isWritable(Path folder) {
    return (folder.toFile().isDirectory() || folder.toFile().mkdirs()) && Files.isWritable(folder);
  }

  /// A home folder may be shared by hosts of several kinds.
  private static String fingerprint(List<String> compiler) throws IOException {
    CRC32C sum = new CRC32C();
    sum.update(
        (compiler + System.getProperty("os.arch") + System.getProperty("os.version"))
            .getBytes(UTF_8));
    for (String source : SOURCES) {
      sum.update(source(source));
    }
    return Long.toHexString(sum.getValue());
  }

  private static byte[] source(String name) throws IOException {
    try (InputStream in = requireNonNull(RecordingLibrary.class.getResourceAsStream(name))) {
      return in.readAllBytes();
    }
  }

  /// Several captures may build at once, so each has a folder of its own.
  private static Path build(List<String> compiler, Path library) throws IOException {
    Path work = Files.createTempDirectory(library.getParent(), "build");
    try {
      List<String> command = new ArrayList<>(compiler);
      command.addAll(
          List.of(
              "-std=gnu11",
              "-O2",
              "-shared",
              "-fPIC",
              "-fvisibility=hidden",
              "-static-libgcc",
              "-o",
              NAME));
      for (String source : SOURCES) {
        Files.write(work.resolve(source), source(source));
      }
      SOURCES.stream().filter(source -> source.endsWith(".c")).forEach(command::add);
      command.addAll(List.of("-ldl", "-lpthread"));
      compile(command, work);
      return Files.move(work.resolve(NAME), library, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Folders.delete(work);
    }
  }

  private static void compile(List<String> command, Path work) {
    try {
      Process compiler =
          new ProcessBuilder(command).directory(work.toFile()).redirectErrorStream(true).start();
      String output = new String(compiler.getInputStream().readAllBytes(), UTF_8);
      if (compiler.onExit().join().exitValue() != 0) {
        throw new InputException(
            "`"
                + command.getFirst()
                + "` could not compile the library"
                + output
                    .lines()
                    .filter(line -> line.contains("error"))
                    .findFirst()
                    .map(line -> ": " + line)
                    .orElse(""));
      }
    } catch (IOException e) {
      throw new InputException(
          "there is no C compiler `" + command.getFirst() + "`; install gcc, or name yours in CC",
          e);
    }
  }
}
