package dev.gridlock.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gridlock.simulator.AtomicFile;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.simulator.trace.Observation;
import dev.gridlock.simulator.trace.Origin;
import dev.gridlock.simulator.trace.Trace;
import java.io.File;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import tools.jackson.core.exc.JacksonIOException;

/// Keeps an output file from replacing an input.
final class OutputTargets {
  private OutputTargets() {}

  /// Produces a file's text.
  interface Text {
    void writeTo(Writer out) throws IOException;
  }

  static void write(Path target, List<String> inputs, Text text) {
    AtomicFile.write(
        checked(target, inputs),
        out -> {
          try (Writer writer = new OutputStreamWriter(out, UTF_8)) {
            text.writeTo(writer);
          } catch (JacksonIOException e) {
            throw e.getCause();
          }
        });
  }

  /// What a trace was made from, down to the files inside a folder of evidence.
  static List<String> inputsOf(Trace trace) {
    Stream<String> named =
        switch (trace.origin()) {
          case Origin.Scripted scripted -> Stream.of(scripted.file());
          case Origin.Captured captured -> captured.paths().stream();
        };
    Stream<String> cited =
        trace.observations().stream()
            .map(Observation::at)
            .filter(Objects::nonNull)
            .map(Location::file);
    return Stream.of(named, cited, trace.calls().files().values().stream())
        .flatMap(files -> files)
        .distinct()
        .toList();
  }

  static Path checked(Path target, List<String> inputs) {
    try {
      for (String input : inputs) {
        if (Files.exists(target)
            && new File(input).exists()
            && Files.isSameFile(target, Path.of(input))) {
          throw new InputException(
              target + " is an input of this command; choose another file to write to");
        }
      }
      return target;
    } catch (IOException e) {
      throw InputException.cannot("write", target, e);
    }
  }
}
