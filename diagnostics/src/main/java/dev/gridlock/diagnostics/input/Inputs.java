package dev.gridlock.diagnostics.input;

import dev.gridlock.diagnostics.evidence.Evidence;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.Parallel;
import dev.gridlock.simulator.Words;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;

/// Reads every file under the paths that a user named, on all cores.
public final class Inputs {
  private static final Path STANDARD_INPUT = Path.of("-");
  private static final int MAX_FILES = 1_000_000;
  private static final int FILES_AT_ONCE = 8;

  private final Map<Object, Input> files = new LinkedHashMap<>();
  private final List<String> gaps = new ArrayList<>();
  private final AtomicLong done = new AtomicLong();

  private record Input(Path path, long size) {}

  /// Turns the bytes of one file into evidence.
  public interface Reader {
    void read(String name, BufferedInputStream content, Evidence into) throws IOException;
  }

  /// Hears how many of all bytes on disk have been read.
  public interface Listener {
    void update(long done, long total);
  }

  private Inputs() {}

  /// The evidence of all files, in the order of their names.
  ///
  /// @throws CancellationException if the thread is interrupted
  public static Evidence read(List<Path> paths, Reader reader, Listener progress) {
    Inputs inputs = new Inputs();
    paths.forEach(inputs::find);
    return inputs.readAll(reader, progress);
  }

  private void find(Path path) {
    try {
      if (path.equals(STANDARD_INPUT)) {
        files.put(path, new Input(path, 0));
      } else if (Files.isDirectory(path)) {
        Files.walkFileTree(path, Set.of(FileVisitOption.FOLLOW_LINKS), 64, new Walker());
      } else {
        add(path, Files.readAttributes(path, BasicFileAttributes.class));
      }
    } catch (IOException e) {
      throw InputException.cannot("read", path, e);
    }
  }

  private void add(Path file, BasicFileAttributes attributes) {
    if (files.size() == MAX_FILES) {
      throw new InputException(
          "more than " + Words.count(MAX_FILES, "file") + "; name the folder of one job");
    }
    files.putIfAbsent(
        Objects.requireNonNullElse(attributes.fileKey(), file), new Input(file, attributes.size()));
  }

  private final class Walker extends SimpleFileVisitor<Path> {
    @Override
    public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
      // Opening a pipe, such as the one that triggers a Flight Recorder dump, would block.
      if (attributes.isRegularFile()) {
        add(file, attributes);
      }
      return FileVisitResult.CONTINUE;
    }

    @Override
    public FileVisitResult visitFileFailed(Path file, IOException e) {
      gaps.add(skipped(file, e));
      return FileVisitResult.CONTINUE;
    }
  }

  private Evidence readAll(Reader reader, Listener progress) {
    List<Input> inputs = new ArrayList<>(files.values());
    inputs.sort(Comparator.comparing(input -> input.path().toString(), NaturalOrder::compare));
    long total = inputs.stream().mapToLong(Input::size).sum();
    LongConsumer counter = bytes -> progress.update(done.addAndGet(bytes), total);
    Evidence all = new Evidence();
    gaps.forEach(all::skip);
    Parallel.map(inputs, _ -> 1, FILES_AT_ONCE, input -> readOne(input, reader, counter), _ -> {})
        .forEach(all::addAll);
    return all;
  }

  private static Evidence readOne(Input input, Reader reader, LongConsumer counter) {
    Evidence evidence = new Evidence();
    boolean piped = input.path().equals(STANDARD_INPUT);
    try (InputStream raw = piped ? System.in : Files.newInputStream(input.path())) {
      Unpacker.Visitor visitor =
          (name, content) -> {
            reader.read(name, content, evidence);
            return true;
          };
      new Unpacker(visitor, evidence::skip)
          .unpack(
              piped ? "standard input" : input.path().toString(),
              new CountingStream(raw, counter::accept));
    } catch (IOException e) {
      evidence.skip(skipped(input.path(), e));
    } catch (OutOfMemoryError e) {
      throw new InputException(
          "out of memory while reading "
              + input.path()
              + "; leave it out, or allow more with GRIDLOCK_JAVA_OPTIONS=-Xmx64g",
          e);
    }
    return evidence;
  }

  private static String skipped(Path file, IOException e) {
    return Words.capitalised(String.valueOf(InputException.cannot("read", file, e).getMessage()))
        + ".";
  }
}
