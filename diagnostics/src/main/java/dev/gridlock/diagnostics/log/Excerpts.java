package dev.gridlock.diagnostics.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.gridlock.diagnostics.evidence.Emitter;
import dev.gridlock.diagnostics.evidence.Evidence;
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

  /// Keeps the lines that have the wanted numbers, which rise.
  private static final class Quoter implements Block.Reader {
    private final String file;
    private final int[] wanted;
    private final Evidence into;
    private int next;

    Quoter(String file, int[] wanted, Evidence into) {
      this.file = file;
      this.wanted = wanted;
      this.into = into;
    }

    @Override
    public void call(byte[] bytes, int from, int to, int number, long[] fields, int at) {
      line(bytes, from, to, number, 0);
    }

    @Override
    public void line(byte[] bytes, int from, int to, int number, int owners) {
      if (next < wanted.length && number >= wanted[next] && to > from) {
        String text = new String(bytes, from, to - from, UTF_8);
        into.facts()
            .add(
                Fact.of(
                    FactType.CALL,
                    "",
                    Emitter.NOBODY,
                    new Line(file, wanted[next++], text, "", Emitter.NOBODY).at()));
      }
    }
  }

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
          if (rest.length > 0) {
            Quoter quoter = new Quoter(name, rest, into);
            Block.readSome(new Exports(content).lines(), rest, quoter);
          }
        };
    List<Path> stored =
        paths.stream()
            .filter(path -> Files.isRegularFile(path) || Files.isDirectory(path))
            .toList();
    return Inputs.read(stored, reader, (_, _) -> {}).facts().stream().map(Fact::at).toList();
  }
}
