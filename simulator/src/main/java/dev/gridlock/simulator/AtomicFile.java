package dev.gridlock.simulator;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/// Writes a file whole or not at all, so that a failed write never destroys the previous one.
public final class AtomicFile {
  private AtomicFile() {}

  /// Produces the file's bytes. It may close the stream.
  public interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  public static void write(Path file, Content content) {
    try {
      if (Files.exists(file) && !Files.isRegularFile(file)) {
        // A device or a pipe must be written to, not replaced.
        writeInPlace(file, content);
        return;
      }
      Path target = destination(file);
      Path draft =
          target.resolveSibling(
              "." + target.getFileName() + "." + ProcessHandle.current().pid() + ".tmp");
      if (Files.exists(target) && !Files.isWritable(target)) {
        throw new AccessDeniedException(target.toString());
      }
      // A signal skips `finally`.
      draft.toFile().deleteOnExit();
      try {
        writeInPlace(draft, content);
        if (Files.exists(target)) {
          Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(target));
        }
        Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
      } finally {
        Files.deleteIfExists(draft);
      }
    } catch (IOException e) {
      throw InputException.cannot("write", file, e);
    }
  }

  /// A link stays a link, also if its file does not exist yet. A loop of links is an error.
  private static Path destination(Path file) throws IOException {
    try {
      return file.toRealPath();
    } catch (NoSuchFileException _) {
      return Files.isSymbolicLink(file)
          ? destination(file.resolveSibling(Files.readSymbolicLink(file)))
          : file.toAbsolutePath();
    }
  }

  private static void writeInPlace(Path file, Content content) throws IOException {
    try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file), 1 << 16)) {
      content.writeTo(out);
    }
  }
}
