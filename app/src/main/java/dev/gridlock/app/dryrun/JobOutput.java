package dev.gridlock.app.dryrun;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.Words;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;

/// Follows the file that holds what a job prints.
final class JobOutput {
  private static final int CHUNK = 1 << 16;
  private static final int MAX_QUOTED = 200;

  private final Path file;
  private final Consumer<String> reader;
  private long passed;

  JobOutput(Path file, Consumer<String> reader) {
    this.file = file;
    this.reader = reader;
  }

  /// Passes on what is new. Until the job has ended, half a line waits for its rest.
  void passOn(boolean ended) {
    for (long size = file.toFile().length(); passed < size; ) {
      byte[] bytes = read(passed);
      int length = bytes.length;
      while (length > 0 && bytes[length - 1] != '\n') {
        length--;
      }
      length = length == 0 && (ended || bytes.length == CHUNK) ? bytes.length : length;
      if (length == 0) {
        return;
      }
      reader.accept(new String(bytes, 0, length, UTF_8));
      passed += length;
    }
  }

  /// The program's last line, without the notices of its launcher. Empty if there is none.
  String lastWords() {
    String line =
        ending()
            .replaceAll("(?ms)^-{40,}$.*?^-{40,}$", "")
            .lines()
            .map(String::strip)
            .filter(
                each ->
                    !each.matches(
                        "|-+|=.*|\\[[\\w.-]+:\\d+].*|Abort\\(\\d+\\) on node.*|YOUR APPLICATION .*|This typically refers .*|Please see the FAQ.*"))
            .reduce("", (_, later) -> later);
    return Words.plain(line.length() > MAX_QUOTED ? line.substring(0, MAX_QUOTED) + "..." : line);
  }

  /// The last of what it has printed.
  String ending() {
    return new String(read(Math.max(0, file.toFile().length() - CHUNK)), UTF_8);
  }

  private byte[] read(long from) {
    try (InputStream in = Files.newInputStream(file)) {
      in.skipNBytes(from);
      return in.readNBytes(CHUNK);
    } catch (IOException e) {
      throw InputException.cannot("read", file, e);
    }
  }
}
