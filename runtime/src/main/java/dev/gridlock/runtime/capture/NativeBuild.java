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

/// Builds a library or a program from C among the resources, once for each compiler and version.
///
/// @param label starts the name of its folder in the cache
/// @param sources resources, absolute or in this package
public record NativeBuild(String label, String file, List<String> sources) {
  /// The file in the user's cache or, if that cannot hold it, in `spare`.
  ///
  /// @throws InputException if it cannot be built
  public Path get(Map<String, String> environment, Path spare) {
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
      String name = label + "-" + fingerprint(compiler);
      for (Path folder : List.of(cache.resolve(name), spare.toAbsolutePath().resolve("." + name))) {
        Path library = folder.resolve(file);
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
  private String fingerprint(List<String> compiler) throws IOException {
    CRC32C sum = new CRC32C();
    sum.update(
        (compiler + System.getProperty("os.arch") + System.getProperty("os.version"))
            .getBytes(UTF_8));
    for (String source : sources) {
      sum.update(source(source));
    }
    return Long.toHexString(sum.getValue());
  }

  private static byte[] source(String name) throws IOException {
    try (InputStream in = requireNonNull(NativeBuild.class.getResourceAsStream(name))) {
      return in.readAllBytes();
    }
  }

  /// Several captures may build at once, so each has a folder of its own.
  private Path build(List<String> compiler, Path library) throws IOException {
    Path work = Files.createTempDirectory(library.getParent(), "build");
    try {
      List<String> command = new ArrayList<>(compiler);
      command.addAll(
          List.of("-std=gnu11", "-O2", "-fvisibility=hidden", "-static-libgcc", "-o", file));
      if (file.endsWith(".so")) {
        command.addAll(List.of("-shared", "-fPIC"));
      }
      for (String source : sources) {
        Files.write(work.resolve(Path.of(source).getFileName()), source(source));
      }
      sources.stream()
          .filter(source -> source.endsWith(".c"))
          .map(source -> Path.of(source).getFileName().toString())
          .forEach(command::add);
      command.addAll(List.of("-ldl", "-lpthread"));
      compile(command, work);
      return Files.move(work.resolve(file), library, StandardCopyOption.ATOMIC_MOVE);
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
