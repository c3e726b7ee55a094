package dev.gridlock.diagnostics.host;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.gridlock.diagnostics.input.NaturalOrder;
import dev.gridlock.simulator.AtomicFile;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.cluster.SmallFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/// The hosts that some files and folders describe.
///
/// @param hosts in the order of their names, which are distinct
/// @param gaps the files that were passed over
public record Descriptions(List<Host> hosts, List<String> gaps) {
  private static final int MAX_FILES = 100_000;
  private static final int MAX_DEPTH = 4;
  private static final int MAX_NAMED = 3;
  private static final int STUMP_BYTES = 64;
  private static final int HEAD_BYTES = 1 << 16;
  private static final Pattern MARK =
      Pattern.compile("\"format\"\\s*:\\s*\"" + HostFile.FORMAT + "\"");

  public static Descriptions of(Host host) {
    return new Descriptions(List.of(host), List.of());
  }

  /// Writes `path` if it ends in `.json`, and otherwise a file named after the host in that folder.
  /// Several tasks of one host may do so at once.
  public static Path save(Host host, Path path) {
    boolean named = isJson(path) && !Files.isDirectory(path);
    Path file = named ? path : path.resolve(host.name().replaceAll("^\\.|[^\\w.-]", "_") + ".json");
    try {
      if (!named && !Files.isDirectory(path)) {
        Files.createDirectories(path);
      }
    } catch (FileAlreadyExistsException _) {
      throw new InputException(path + " is a file; name a folder, or a file that ends in .json");
    } catch (IOException e) {
      throw InputException.cannot("create", path, e);
    }
    if (Files.isRegularFile(file) && file.toFile().length() > 0 && !isDescription(file)) {
      throw new InputException(file + " exists and describes no host; choose another place");
    }
    AtomicFile.write(file, out -> out.write(HostFile.write(host).getBytes(UTF_8)));
    return file;
  }

  /// Whether the path is a description, or a folder of them with no sign of a job's evidence.
  public static boolean recognises(Path path, Predicate<List<Path>> holdsEvidence) {
    if (!Files.isDirectory(path)) {
      return Files.isRegularFile(path) && isDescription(path);
    }
    try (Stream<Path> entries = Files.list(path)) {
      List<Path> files =
          entries.filter(file -> !isHidden(file) && !file.toString().endsWith(".md")).toList();
      List<Path> others = files.stream().filter(file -> !isJson(file)).toList();
      return files.stream()
              .filter(Descriptions::isJson)
              .limit(MAX_NAMED)
              .anyMatch(Descriptions::isDescription)
          && (others.isEmpty() || !holdsEvidence.test(others));
    } catch (IOException | UncheckedIOException _) {
      return false;
    }
  }

  /// A damaged description is an error, since a comparison without it could pass a broken host.
  ///
  /// @throws InputException if there is none
  public static Descriptions read(List<Path> paths) {
    Map<String, List<Host>> byName = new TreeMap<>(NaturalOrder::compare);
    List<String> foreign = new ArrayList<>();
    for (Path file : files(paths)) {
      boolean piped = !Files.isRegularFile(file);
      if (piped || isDescription(file) || isStump(file)) {
        Host host = HostFile.read(file.toString(), SmallFile.read(file));
        byName.computeIfAbsent(host.name(), _ -> new ArrayList<>()).add(host);
      } else if (!file.toString().endsWith(".md")) {
        foreign.add(file.toString());
      }
    }
    if (byName.isEmpty()) {
      throw new InputException(
          "found no description of a host in "
              + Words.some(paths.stream().map(Path::toString).toList(), MAX_NAMED, "path")
              + ". `gridlock check --save DIR` writes one, as UTF-8; `gridlock diagnose` reads logs.");
    }
    return new Descriptions(
        byName.values().stream().flatMap(Descriptions::toldApart).toList(),
        foreign.isEmpty()
            ? List.of()
            : List.of("No host is described in " + Words.some(foreign, MAX_NAMED, "file") + "."));
  }

  /// Copies count once. Different hosts of one name, as containers often are, get their file's too.
  private static Stream<Host> toldApart(List<Host> namesakes) {
    Set<String> texts = new HashSet<>();
    List<Host> distinct =
        namesakes.stream()
            .filter(host -> namesakes.size() == 1 || texts.add(HostFile.write(host)))
            .toList();
    return distinct.stream()
        .map(
            host ->
                distinct.size() == 1 ? host : host.named(host.name() + " (" + host.at("") + ")"));
  }

  private static Set<Path> files(List<Path> paths) {
    Set<Path> files = new LinkedHashSet<>();
    for (Path path : paths) {
      try (Stream<Path> walk = Files.walk(path, MAX_DEPTH, FileVisitOption.FOLLOW_LINKS)) {
        // A description that is still being written is hidden.
        walk.filter(
                file ->
                    file.equals(path)
                        ? !Files.isDirectory(file)
                        : !isHidden(file) && Files.isRegularFile(file))
            .limit(MAX_FILES + 1)
            .sorted()
            .forEach(files::add);
      } catch (IOException e) {
        throw InputException.cannot("read", path, e);
      } catch (UncheckedIOException e) {
        throw InputException.cannot("read all of", path, requireNonNull(e.getCause()));
      }
      if (files.size() > MAX_FILES) {
        throw new InputException(
            "more than " + Words.count(MAX_FILES, "file") + "; name the folder of descriptions");
      }
    }
    return files;
  }

  private static boolean isJson(Path file) {
    return file.toString().toLowerCase(Locale.ROOT).endsWith(".json");
  }

  /// Or an editor's copy of an earlier state.
  private static boolean isHidden(Path file) {
    return String.valueOf(file.getFileName()).matches("(?s)\\..*|.*(?:~|\\.bak|\\.orig)");
  }

  /// A full disk leaves a description that ends before its mark does.
  private static boolean isStump(Path file) {
    return isJson(file)
        && file.toFile().length() < STUMP_BYTES
        && !SmallFile.read(file).strip().matches("(?s).*[]}]");
  }

  /// One that cannot be read, or is not UTF-8, counts, so that reading it says why.
  private static boolean isDescription(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      return MARK.matcher(new String(in.readNBytes(HEAD_BYTES), ISO_8859_1).replace("\0", ""))
          .find();
    } catch (IOException _) {
      return isJson(file);
    }
  }
}
