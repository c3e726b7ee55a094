package dev.gridlock.diagnostics.input;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.ZstdInputStream;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.ArchiveEntry;
import org.apache.commons.compress.archivers.ArchiveInputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.archivers.zip.ZipArchiveInputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.io.input.ReaderInputStream;
import org.jspecify.annotations.Nullable;
import org.tukaani.xz.XZInputStream;

/// Looks through gzip, zstd, xz, bzip2, zip and tar, by content, and hands over each plain file as
/// a stream. Nothing is written to disk, so a member's name is only ever a label.
final class Unpacker {
  /// Stands between an archive and its member: `job.zip!/rank0.log`.
  static final String INSIDE = "!/";

  private static final int MAX_DEPTH = 5;
  private static final long MAX_BYTES = 64L << 30;
  private static final long FREE_BYTES = 256L << 20;
  private static final int MAX_RATIO = 500;
  private static final int TAR_MAGIC_AT = 257;
  private static final int XZ_MEMORY_KIB = 1 << 20;
  private static final Pattern BZIP2 = Pattern.compile("BZh[1-9]1AY&SY");

  interface Visitor {
    /// Returns whether to go on. If not, the stream stays usable.
    boolean visit(String name, BufferedInputStream content) throws IOException;
  }

  private static final class TooLarge extends IOException {
    private static final long serialVersionUID = 1L;

    TooLarge() {
      super("it unpacks to over 64 GiB or 500 times its size; unpack it yourself if you trust it");
    }
  }

  private final Visitor visitor;
  private final Consumer<String> gaps;
  private long packed;
  private long unpacked;

  Unpacker(Visitor visitor, Consumer<String> gaps) {
    this.visitor = visitor;
    this.gaps = gaps;
  }

  void unpack(String name, InputStream content) throws IOException {
    unpack(name, new CountingStream(content, bytes -> packed += bytes), 0);
  }

  private boolean unpack(String name, InputStream raw, int depth) throws IOException {
    if (depth > MAX_DEPTH) {
      throw new IOException("it is packed more than " + MAX_DEPTH + " layers deep");
    }
    BufferedInputStream content = new BufferedInputStream(raw);
    content.mark(TAR_MAGIC_AT + 5);
    String head = new String(content.readNBytes(TAR_MAGIC_AT + 5), ISO_8859_1);
    content.reset();
    if (head.startsWith("\u001f\u008b")) {
      return unpack(name, limited(new GZIPInputStream(content, 1 << 16)), depth + 1);
    }
    // A PyTorch checkpoint is a zip file too, and can be huge.
    if (head.startsWith("PK\3\4") && !head.contains("/data.pkl")) {
      return members(name, new ZipArchiveInputStream(content, "UTF-8", true, true), depth);
    }
    if (head.startsWith("ustar", TAR_MAGIC_AT)) {
      return members(name, new TarArchiveInputStream(content), depth);
    }
    if (head.startsWith("\u00fd7zXZ")) {
      try {
        return unpack(name, limited(new XZInputStream(content, XZ_MEMORY_KIB)), depth + 1);
      } catch (EOFException e) {
        throw new IOException("it is cut short", e);
      }
    }
    if (BZIP2.matcher(head).lookingAt()) {
      return unpack(name, limited(new BZip2CompressorInputStream(content, true)), depth + 1);
    }
    if (head.startsWith("(\u00b5/\u00fd")) {
      return unpack(name, limited(new ZstdInputStream(content)), depth + 1);
    }
    // PowerShell's redirection writes UTF-16.
    if (head.startsWith("\u00ff\u00fe")) {
      InputStreamReader text = new InputStreamReader(content, StandardCharsets.UTF_16);
      return visitor.visit(
          name,
          new BufferedInputStream(
              ReaderInputStream.builder().setReader(text).setCharset(UTF_8).get()));
    }
    return visitor.visit(name, content);
  }

  private boolean members(String name, ArchiveInputStream<?> archive, int depth)
      throws IOException {
    for (ArchiveEntry entry = next(archive); entry != null; entry = next(archive)) {
      String member = name + INSIDE + entry.getName();
      InputStream content = limited(archive);
      try {
        if (!entry.isDirectory() && !unpack(member, content, depth + 1)) {
          return false;
        }
      } catch (TooLarge e) {
        throw e;
      } catch (IOException e) {
        gaps.accept("Cannot read " + member + ": " + e.getMessage() + ".");
      }
      content.transferTo(OutputStream.nullOutputStream());
    }
    return true;
  }

  private static @Nullable ArchiveEntry next(ArchiveInputStream<?> archive) throws IOException {
    try {
      return archive.getNextEntry();
    } catch (IllegalArgumentException | IndexOutOfBoundsException | ArithmeticException e) {
      throw new IOException("the archive is damaged", e);
    }
  }

  private InputStream limited(InputStream content) {
    return new CountingStream(
        content,
        bytes -> {
          unpacked += bytes;
          if (unpacked > Math.min(MAX_BYTES, FREE_BYTES + MAX_RATIO * packed)) {
            throw new TooLarge();
          }
        });
  }
}
