package dev.gridlock.app.workbench.shell;

import static java.util.stream.Collectors.joining;

import dev.gridlock.app.Installation;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.kordamp.ikonli.feather.Feather;

/// A scenario, a captured job or a set of hosts that comes with Gridlock.
///
/// @param about for a scenario, the first sentence of its opening comment
public record Sample(Path path, Feather icon, String about) {
  /// The scenarios in `samples/`, then its captures, then hosts.
  public static List<Sample> all() {
    Stream<Sample> scenarios =
        within("").filter(path -> path.toString().endsWith(".grid")).flatMap(Sample::scenario);
    Stream<Sample> captures =
        within("captures")
            .filter(Files::isDirectory)
            .map(
                task ->
                    new Sample(
                        task,
                        Feather.FOLDER,
                        "The logs, dumps or stacks that a real job left behind."));
    // They all show the same page, so the one with most hosts stands for them.
    Stream<Sample> hosts =
        within("hosts")
            .filter(Files::isDirectory)
            .max(Comparator.comparingLong(folder -> list(folder).count()))
            .map(
                folder ->
                    new Sample(
                        folder,
                        Feather.SERVER,
                        "Descriptions of hosts, checked before a job starts."))
            .stream();
    return Stream.of(scenarios, captures, hosts).flatMap(Function.identity()).toList();
  }

  public String name() {
    return path.getFileName().toString();
  }

  private static Stream<Path> within(String folder) {
    return list(Installation.sample(folder).toAbsolutePath());
  }

  private static Stream<Path> list(Path folder) {
    return Stream.ofNullable(folder.toFile().listFiles())
        .flatMap(Stream::of)
        .map(File::toPath)
        .sorted();
  }

  private static Stream<Sample> scenario(Path file) {
    try {
      return Stream.of(new Sample(file, Feather.GRID, opening(Files.readString(file))));
    } catch (IOException _) {
      return Stream.empty();
    }
  }

  private static String opening(String text) {
    String comment =
        text.lines()
            .takeWhile(line -> line.startsWith("#"))
            .map(line -> line.substring(1).strip())
            .collect(joining(" "));
    int stop = comment.indexOf(". ");
    return stop < 0 ? comment : comment.substring(0, stop + 1);
  }
}
