package dev.gridlock.app.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.gridlock.simulator.Credentials;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Location;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/// Finds the files that a job's stacks name, under folders that the user has named. The names come
/// from the evidence and cannot be trusted, so only regular source files inside those folders are
/// read, also through links.
public record SourceRoots(List<Path> folders) {
  private static final Pattern SOURCE =
      Pattern.compile(
          "(?i).+\\.(?:py[ix]?|c|cc|cpp|cxx|cuh?|h|hh|hpp|hxx|f|f90|f95|f03|f08|cuf|jl|rs)");
  private static final int MAX_BYTES = 4 << 20;
  private static final int MAX_DEPTH = 8;
  private static final int MAX_ENTRIES = 20_000;

  /// A file that was found, with its lines.
  public record SourceFile(Path path, List<String> lines) {
    /// Whether the job quoted another text for this line, and so ran another version.
    public boolean contradicts(Location at) {
      return at.line() > lines.size()
          || (at.line() > 0
              && !at.excerpt().isBlank()
              && !Credentials.masked(lines.get(at.line() - 1))
                  .strip()
                  .startsWith(Credentials.masked(at.excerpt()).strip()));
    }
  }

  /// The chosen roots first, and then the folder of each of the job's paths.
  public static SourceRoots of(List<Path> chosen, List<Path> job) {
    Stream<Path> beside =
        job.stream()
            .filter(Files::exists)
            .map(Path::toAbsolutePath)
            .flatMap(path -> Stream.ofNullable(Files.isDirectory(path) ? path : path.getParent()));
    return new SourceRoots(Stream.concat(chosen.stream(), beside).distinct().toList());
  }

  public static boolean isSource(String name) {
    return SOURCE.matcher(name).matches();
  }

  /// Whether two tools may mean the same file: one of them often leaves out the folders.
  public static boolean isSameFile(String one, String other) {
    return sharedEnd(parts(one), parts(other)) == Math.min(parts(one).size(), parts(other).size())
        && !one.isEmpty()
        && !other.isEmpty();
  }

  /// The folder under which `file` is found by the name `cited`, with what that stands for in the
  /// name. Empty if the file has another name.
  public static Optional<Map.Entry<String, Path>> rootOf(String cited, Path file) {
    List<String> remote = parts(cited);
    Path root = file.toAbsolutePath();
    // The top of the file system is no root to trust.
    int shared =
        Math.min(sharedEnd(remote, parts(root.toString())), Math.max(1, root.getNameCount() - 2));
    for (int up = 0; up < shared; up++) {
      root = requireNonNull(root.getParent());
    }
    return shared == 0
        ? Optional.empty()
        : Optional.of(Map.entry(String.join("/", remote.subList(0, remote.size() - shared)), root));
  }

  /// Empty if no file fits, or if several fit equally well.
  public Optional<SourceFile> find(String cited) {
    List<String> parts = parts(cited);
    if (!isSource(cited) || cited.indexOf('\0') >= 0) {
      return Optional.empty();
    }
    // A library's `utils.py` is not the user's: its path within the package has to fit too.
    int least =
        new CallSite("", Location.of(cited, 0), null).isInLibrary() ? Math.min(parts.size(), 3) : 1;
    for (int length = parts.size(); length >= least; length--) {
      String end = String.join("/", parts.subList(parts.size() - length, parts.size()));
      Optional<SourceFile> found =
          folders.stream().flatMap(root -> read(root, end).stream()).findFirst();
      if (found.isPresent()) {
        return found;
      }
    }
    return folders.stream().flatMap(root -> search(root, parts, least).stream()).findFirst();
  }

  private static Optional<SourceFile> search(Path root, List<String> parts, int least) {
    TreeMap<Integer, List<Path>> byFit = new TreeMap<>();
    try {
      Files.walkFileTree(
          root,
          Set.of(),
          MAX_DEPTH,
          new SimpleFileVisitor<>() {
            private int entries;

            @Override
            public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
              String name = String.valueOf(folder.getFileName());
              return !folder.equals(root) && (name.startsWith(".") || name.endsWith("-packages"))
                  ? FileVisitResult.SKIP_SUBTREE
                  : visitFile(folder, attributes);
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
              List<String> own = parts(root.relativize(file).toString());
              int fit = sharedEnd(parts, own);
              // Another package's file of the same name is not the one that was cited.
              if (fit >= Math.max(least, Math.min(2, parts.size()))) {
                byFit.computeIfAbsent(fit, _ -> new ArrayList<>()).add(file);
              }
              return ++entries > MAX_ENTRIES ? FileVisitResult.TERMINATE : FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException failure) {
              return FileVisitResult.CONTINUE;
            }
          });
    } catch (IOException _) {
      return Optional.empty();
    }
    List<Path> best = byFit.isEmpty() ? List.of() : byFit.lastEntry().getValue();
    return best.size() == 1
        ? read(root, root.relativize(best.getFirst()).toString())
        : Optional.empty();
  }

  private static Optional<SourceFile> read(Path root, String name) {
    try {
      Path file = root.resolve(name).toRealPath();
      return file.startsWith(root.toRealPath())
              && isSource(file.toString())
              && Files.isRegularFile(file)
              && Files.size(file) <= MAX_BYTES
          ? Optional.of(
              new SourceFile(
                  file,
                  new String(Files.readAllBytes(file), UTF_8)
                      .replace("\uFEFF", "")
                      .lines()
                      .toList()))
          : Optional.empty();
    } catch (IOException | InvalidPathException _) {
      return Optional.empty();
    }
  }

  private static List<String> parts(String path) {
    return Stream.of(path.split("/", -1))
        .filter(part -> !part.isEmpty() && !part.equals("."))
        .toList();
  }

  private static int sharedEnd(List<String> one, List<String> other) {
    int shared = 0;
    while (shared < Math.min(one.size(), other.size())
        && one.reversed().get(shared).equals(other.reversed().get(shared))) {
      shared++;
    }
    return shared;
  }
}
