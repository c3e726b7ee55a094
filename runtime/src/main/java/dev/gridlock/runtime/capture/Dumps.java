package dev.gridlock.runtime.capture;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/// Asks PyTorch's Flight Recorder for its dumps.
public final class Dumps {
  /// The variable that makes each rank listen on a pipe.
  public static final String PIPE = JobSettings.DUMP_PIPE;

  private static final Duration PATIENCE = Duration.ofSeconds(8);

  private Dumps() {}

  /// Returns the dumps that were written in answer.
  ///
  /// @param stem the value of [#PIPE]
  /// @param places the files in which dumps may appear
  public static List<File> request(
      String stem, List<ProcessHandle> processes, Supplier<List<File>> places) {
    Pattern name = Pattern.compile(Pattern.quote(new File(stem).getName()) + "\\d+\\.pipe");
    List<File> pipes =
        processes.stream()
            .filter(_ -> !stem.isEmpty())
            .flatMap(process -> Proc.openFiles(process.pid()).stream())
            .distinct()
            .map(File::new)
            .filter(
                file ->
                    name.matcher(file.getName()).matches()
                        && file.exists()
                        && !Files.isRegularFile(file.toPath()))
            .toList();
    long asked = System.currentTimeMillis() - 1000;
    for (File pipe : pipes) {
      // Opened for reading too, it cannot block.
      try (RandomAccessFile end = new RandomAccessFile(pipe, "rw")) {
        end.write('1');
      } catch (IOException _) {
        // Its process has just ended.
      }
    }
    List<File> dumps = List.of();
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (dumps.size() < pipes.size() && System.nanoTime() < deadline) {
      LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
      dumps =
          places.get().stream()
              .filter(file -> file.lastModified() >= asked && file.length() > 0)
              .toList();
    }
    return dumps;
  }
}
