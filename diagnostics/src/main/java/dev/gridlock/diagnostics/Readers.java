package dev.gridlock.diagnostics;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.gridlock.diagnostics.capture.CaptureFile;
import dev.gridlock.diagnostics.capture.CaptureManifest;
import dev.gridlock.diagnostics.catalogue.Catalogue;
import dev.gridlock.diagnostics.evidence.Evidence;
import dev.gridlock.diagnostics.input.Inputs;
import dev.gridlock.diagnostics.log.LogReader;
import dev.gridlock.diagnostics.log.ProcessRows;
import dev.gridlock.diagnostics.profiler.ProfilerFiles;
import dev.gridlock.diagnostics.recorder.DumpReader;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;

/// Picks the reader for a file by its first bytes.
final class Readers implements Inputs.Reader {
  private static final int HEAD = 4096;

  /// Programs and core dumps, pickles, NumPy, HDF5, GGUF, Parquet and safetensors. They can be
  /// huge, and start with text or zeros.
  private static final Pattern BINARY =
      Pattern.compile(
          "(?s)\\x7fELF|\\x80[\\x02-\\x05]|\\x93NUMPY|\\x89HDF|GGUF|PAR1|.{4}\\x00{4}\\{\"");

  private static final Pattern SOURCE =
      Pattern.compile(
          "(?i)\\.(?:py|ipynb|sh|bash|sbatch|c|cc|cpp|cu|cuh|h|hpp|f90|java|ya?ml|toml|diff|patch)$");

  private final DumpReader dumps = new DumpReader();

  Readers() {
    // A mistake in the user's signatures is reported once, and not for each file.
    Catalogue.installed();
  }

  @Override
  public void read(String name, BufferedInputStream content, Evidence into) throws IOException {
    content.mark(HEAD);
    String head = new String(content.readNBytes(HEAD), ISO_8859_1);
    content.reset();
    if (head.startsWith(Diagnosis.REPORT_HEADING.strip())) {
      return;
    }
    if (ProfilerFiles.recognises(head)) {
      into.skip(
          "Profiler traces show why a job is slow, not why it hangs: `gridlock profile` reads them.");
      return;
    }
    int before = into.size();
    CheckedInputStream summed = new CheckedInputStream(content, new CRC32C());
    if (CaptureFile.recognises(head)) {
      into.captureFiles().add(new CaptureFile(name, content));
    } else if (CaptureManifest.recognises(head)) {
      into.manifests().add(CaptureManifest.read(content));
    } else if (ProcessRows.recognises(head)) {
      ProcessRows.read(name, content, into);
    } else if (DumpReader.recognises(head)) {
      into.dumps().add(dumps.read(name, head, summed));

    } else if (isText(head) && !isSource(name, head)) {
      LogReader.read(name, summed, into);
    }
    if (into.size() == before) {
      into.foreign().add(name);
    } else if (summed.getChecksum().getValue() != 0) {
      into.files()
          .add(
              new Evidence.ReadFile(
                  name, (long) head.hashCode() << 32 | summed.getChecksum().getValue()));
    }
  }

  /// Scripts and programs quote error messages, and print none.
  private static boolean isSource(String name, String head) {
    return head.startsWith("#!") || SOURCE.matcher(name).find();
  }

  /// Zero bytes do not count: processes that share one log file leave holes in it.
  private static boolean isText(String head) {
    return !BINARY.matcher(head).lookingAt()
        && head.chars().filter(c -> (c > 0 && c < 7) || (c > 13 && c < 27)).count()
            <= head.length() / 50;
  }
}
