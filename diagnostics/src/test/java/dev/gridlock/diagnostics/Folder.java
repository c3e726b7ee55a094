package dev.gridlock.diagnostics;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gridlock.diagnostics.evidence.Evidence;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.report.Report;
import dev.gridlock.simulator.trace.Trace;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/// The files of a job, in memory.
final class Folder {
  private static final Path CAPTURES =
      Path.of(System.getProperty("gridlock.root", "."), "samples", "captures");

  final Map<String, byte[]> files = new LinkedHashMap<>();

  static Folder capture(String name) {
    return of(CAPTURES.resolve(name));
  }

  static Folder of(Path directory) {
    Folder folder = new Folder();
    try (Stream<Path> paths = Files.list(directory)) {
      for (Path path : paths.sorted().toList()) {
        folder.files.put(path.getFileName().toString(), Files.readAllBytes(path));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return folder;
  }

  Folder with(String name, String text) {
    return with(name, text.getBytes(UTF_8));
  }

  Folder with(String name, byte[] content) {
    files.put(name, content);
    return this;
  }

  Folder only(String pattern) {
    files.keySet().removeIf(name -> !name.matches(pattern));
    return this;
  }

  String text(String name) {
    return new String(files.get(name), UTF_8);
  }

  Trace trace() {
    Evidence evidence = new Evidence();
    Readers readers = new Readers();
    files.forEach(
        (name, content) -> {
          try {
            readers.read(
                name, new BufferedInputStream(new ByteArrayInputStream(content)), evidence);
          } catch (IOException e) {
            evidence.skip(name + ": " + e.getMessage());
          }
        });
    return Diagnosis.join(evidence, List.of(Path.of("in-memory")), null);
  }

  /// Empty if nothing in the files is recognised.
  Optional<Report> reportIfAny() {
    try {
      return Optional.of(report());
    } catch (InputException _) {
      return Optional.empty();
    }
  }

  Report report() {
    return Diagnosis.report(trace());
  }

  /// "hang missing-participant 3,8".
  String answer() {
    return answer(report());
  }

  static String answer(Report report) {
    String cause =
        report.findings().isEmpty() ? "" : report.findings().getFirst().cause().toString();
    return (report.verdict() + " " + cause + " " + report.culprits()).strip();
  }

  Path writeTo(Path directory) throws IOException {
    for (Map.Entry<String, byte[]> file : files.entrySet()) {
      Files.createDirectories(directory.resolve(file.getKey()).getParent());
      Files.write(directory.resolve(file.getKey()), file.getValue());
    }
    return directory;
  }
}
