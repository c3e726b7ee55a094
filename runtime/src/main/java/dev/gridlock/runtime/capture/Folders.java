package dev.gridlock.runtime.capture;

import dev.gridlock.simulator.InputException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/// Lists and removes folders that may vanish at any time.
public final class Folders {
  private static final Set<Path> TEMPORARY = ConcurrentHashMap.newKeySet();

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(() -> TEMPORARY.forEach(Folders::delete)));
  }

  private Folders() {}

  /// Empty if the folder cannot be read.
  public static List<File> list(Path folder) {
    return List.of(Objects.requireNonNullElse(folder.toFile().listFiles(), new File[0]));
  }

  /// One that only its owner can read, and that a signal does not leave behind.
  public static Path temporary() {
    try {
      Path folder = Files.createTempDirectory("gridlock");
      TEMPORARY.add(folder);
      return folder;
    } catch (IOException e) {
      throw InputException.cannot("write in", Path.of(System.getProperty("java.io.tmpdir")), e);
    }
  }

  /// As far as it can. A link is removed, never followed.
  public static void delete(Path folder) {
    if (!Files.isSymbolicLink(folder)) {
      list(folder).forEach(file -> delete(file.toPath()));
    }
    folder.toFile().delete();
    TEMPORARY.remove(folder);
  }
}
