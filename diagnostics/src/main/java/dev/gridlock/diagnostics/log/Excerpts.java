package dev.gridlock.diagnostics.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.gridlock.diagnostics.evidence.Emitter;
import dev.gridlock.diagnostics.evidence.Fact;
import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.diagnostics.input.Inputs;
import dev.gridlock.simulator.trace.Location;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/// Reads single lines again, for their text.
public final class Excerpts {
  private Excerpts() {}

  /// Those of the lines that are found under `paths`. What came from a pipe is gone.
  public static List<Location> read(List<Path> paths, List<Location> wanted) {
    Map<String, Set<Integer>> numbers =
        wanted.stream()
            .collect(groupingBy(Location::file, Collectors.mapping(Location::line, toSet())));
    if (numbers.isEmpty()) {
      return List.of();
    }
    Inputs.Reader reader =
        (name, content, into) -> {
          int[] rest =
              numbers.getOrDefault(name, Set.of()).stream()
                  .mapToInt(number -> number)
                  .sorted()
                  .toArray();
          Lines lines = new Lines(new Exports(content).lines());
          for (int next = 0; next < rest.length && lines.advance(); ) {
            if (lines.number() >= rest[next]) {
              String text =
                  new String(lines.bytes(), lines.from(), lines.to() - lines.from(), UTF_8);
              into.facts()
                  .add(
                      Fact.of(
                          FactType.CALL,
                          "",
                          Emitter.NOBODY,
                          new Line(name, rest[next++], text, "", Emitter.NOBODY).at()));
            }
          }
        };
    List<Path> stored =
        paths.stream()
            .filter(path -> Files.isRegularFile(path) || Files.isDirectory(path))
            .toList();
    return Inputs.read(stored, reader, (_, _) -> {}).facts().stream().map(Fact::at).toList();
  }
}
