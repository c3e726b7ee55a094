package dev.gridlock.runtime.attach;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gridlock.simulator.InputException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipInputStream;
import java.util.zip.ZipOutputStream;

/// A host's evidence as lines of text, which pass through `srun` and `pdsh` beside whatever a login
/// script prints. So the hosts need no shared folder.
final class HostArchive {
  private static final String BEGIN = "-----BEGIN GRIDLOCK EVIDENCE-----";
  private static final String END = "-----END GRIDLOCK EVIDENCE-----";
  private static final String GAPS = "gaps";

  private HostArchive() {}

  static void print(Path folder, List<String> gaps, PrintWriter out) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(bytes);
        Stream<Path> files = Files.walk(folder)) {
      zip.putNextEntry(new ZipEntry(GAPS));
      zip.write(String.join("\n", gaps).getBytes(UTF_8));
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        zip.putNextEntry(new ZipEntry(folder.relativize(file).toString()));
        Files.copy(file, zip);
      }
    }
    out.println(BEGIN);
    out.println(Base64.getMimeEncoder().encodeToString(bytes.toByteArray()));
    out.println(END);
  }

  /// Adds the files to `folder`, and returns the host's gaps. Empty if no whole archive was
  /// printed.
  ///
  /// @throws InputException if another host has given the stacks of one of its ranks
  static Optional<List<String>> unpack(byte[] printed, Path folder) throws IOException {
    String text = new String(printed, ISO_8859_1);
    int start = text.indexOf(BEGIN) + BEGIN.length();
    int end = text.indexOf(END, start);
    if (start < BEGIN.length() || end < 0) {
      return Optional.empty();
    }
    List<String> gaps = new ArrayList<>();
    try (ZipInputStream zip =
        new ZipInputStream(
            new ByteArrayInputStream(Base64.getMimeDecoder().decode(text.substring(start, end))))) {
      ZipEntry first = zip.getNextEntry();
      if (first == null || !first.getName().equals(GAPS)) {
        return Optional.empty();
      }
      new String(zip.readAllBytes(), UTF_8).lines().forEach(gaps::add);
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        add(entry.getName(), zip, folder.toAbsolutePath().normalize());
      }
      return Optional.of(gaps);
    } catch (ZipException | EOFException | IllegalArgumentException _) {
      return Optional.empty();
    }
  }

  private static void add(String name, InputStream content, Path folder) throws IOException {
    Path file = folder.resolve(name).normalize();
    if (!file.startsWith(folder) || file.equals(folder)) {
      throw new ZipException(name);
    }
    // Whole, so that a damaged entry leaves no file.
    byte[] bytes = content.readAllBytes();
    Files.createDirectories(file.getParent());
    try {
      Files.write(file, bytes, StandardOpenOption.CREATE_NEW);
    } catch (FileAlreadyExistsException _) {
      if (name.startsWith("stacks/")) {
        throw new InputException(
            "two hosts have a "
                + file.getFileName().toString().replaceFirst("(\\d+)\\..*", " $1")
                + ", so they run different jobs; name only the hosts of one, or its step as in --job 4711.0");
      }
    }
  }
}
