package dev.gridlock.diagnostics;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.report.Report;
import dev.gridlock.simulator.store.TraceFile;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.simulator.trace.Trace;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InputsTest {
  @TempDir Path directory;

  private static Report diagnose(Path path) {
    return Diagnosis.report(Diagnosis.read(List.of(path), Progress.NONE));
  }

  private static byte[] gzip(byte[] content) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(bytes)) {
      out.write(content);
    }
    return bytes.toByteArray();
  }

  private static byte[] zip(Folder folder) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
      for (var file : folder.files.entrySet()) {
        zip.putNextEntry(new ZipEntry(file.getKey()));
        zip.write(file.getValue());
      }
    }
    return bytes.toByteArray();
  }

  private static byte[] tar(Folder folder) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (TarArchiveOutputStream tar = new TarArchiveOutputStream(bytes)) {
      for (var file : folder.files.entrySet()) {
        TarArchiveEntry entry = new TarArchiveEntry("../job/" + file.getKey());
        entry.setSize(file.getValue().length);
        tar.putArchiveEntry(entry);
        tar.write(file.getValue());
        tar.closeArchiveEntry();
      }
    }
    return bytes.toByteArray();
  }

  @Test
  void archivesAreReadInPlaceAndTheirCitationsOpen() throws IOException {
    JobLog job = new JobLog(4, 2, 27, JobLog.Launcher.SRUN);
    Folder folder =
        job.start()
            .steps(2)
            .each(rank -> job.call(rank, "AllReduce", rank == 2 ? 99 : 4096))
            .folder();
    byte[] packed = gzip(folder.files.get("job.log"));
    for (byte[] archive :
        List.of(
            packed,
            zip(folder),
            gzip(tar(folder)),
            tar(new Folder().with("in.zip", zip(new Folder().with("log.gz", packed)))))) {
      Report report = diagnose(Files.write(directory.resolve("evidence"), archive));
      assertThat(Folder.answer(report)).isEqualTo("hang collective-mismatch 2");
      Location cited = report.findings().getFirst().evidence().getFirst().at();
      try (InputStream content = Diagnosis.open(cited.file())) {
        assertThat(new String(content.readAllBytes(), UTF_8).lines().toList().get(cited.line() - 1))
            .contains(" count 99 ")
            .endsWith(cited.excerpt());
      }
      assertThat(cited.excerpt()).isNotEmpty();
    }
    assertThat(directory.toFile().list()).containsExactly("evidence");
  }

  @Test
  void damagedEmptyAndForeignFilesBecomeGaps() throws IOException {
    Folder folder = Folder.capture("pytorch-slow-checkpoint");
    byte[] packed = gzip(folder.files.get("ras.txt"));
    folder
        .with("empty.log", "")
        .with("notes.txt", "hello")
        .with("cut.gz", Arrays.copyOf(packed, 60))
        .with("trace_9", Arrays.copyOf(folder.files.get("nccl_trace_rank_0"), 900));
    Report report = diagnose(folder.writeTo(directory));
    assertThat(Folder.answer(report)).isEqualTo("hang stalled-rank 1");
    assertThat(String.join("\n", report.gaps()))
        .contains("empty.log", "notes.txt", "cut.gz", "trace_9: it is cut short");
  }

  @Test
  void nothingRecognisableIsAnError() throws IOException {
    assertThatThrownBy(() -> diagnose(directory.resolve("absent")))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("no such file");
    Files.writeString(directory.resolve("notes.txt"), "all went well\n");
    assertThatThrownBy(() -> diagnose(directory))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("found no NCCL log");
  }

  @Test
  void aPickleThatWouldRunCodeIsRefused() throws IOException {
    Files.write(
        directory.resolve("rank_0"),
        "\u0080\2}(X\1\0\0\0kcos\nsystem\nX\2\0\0\0id\u0085Ru.".getBytes(ISO_8859_1));
    assertThatThrownBy(() -> diagnose(directory))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("more than plain data");
  }

  @Test
  void anArchiveThatUnpacksWithoutEndIsRefused() throws IOException {
    byte[] member = gzip("x".repeat(1 << 24).getBytes(UTF_8));
    ByteArrayOutputStream members = new ByteArrayOutputStream();
    for (int copy = 0; copy < 100; copy++) {
      members.write(member);
    }
    Path bomb = Files.write(directory.resolve("bomb.gz"), gzip(members.toByteArray()));
    assertThatThrownBy(() -> diagnose(bomb))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("500 times its size");
  }

  @Test
  void anArchiveThatIsCutShortSaysSo() throws IOException {
    Path packed = Files.write(directory.resolve("job.tar.xz"), "\u00fd7zXZ\0".getBytes(ISO_8859_1));
    assertThatThrownBy(() -> diagnose(packed)).hasMessageContaining("cut short");
  }

  @Test
  void dumpsWhoseNamesHideTheirRanksAreRefused() throws IOException {
    Folder renamed = new Folder();
    Folder.capture("pytorch-slow-checkpoint")
        .files
        .forEach(
            (name, content) -> {
              if (name.matches("nccl_trace_rank_\\d")) {
                renamed.with(name.replace("nccl_trace_rank_", "worker") + "_job4411.pkl", content);
              }
            });
    renamed.writeTo(directory);
    assertThatThrownBy(() -> diagnose(directory))
        .hasMessageContaining("all 4 dumps are of rank 4411");
  }

  @Test
  void progressReachesTheTotalAndAnInterruptCancels() throws IOException {
    Folder.capture("cudecomp-4x3").writeTo(directory);
    AtomicLong left = new AtomicLong(Long.MAX_VALUE);
    Diagnosis.read(
        List.of(directory), (done, total) -> left.accumulateAndGet(total - done, Math::min));
    assertThat(left).hasValue(0);

    Thread.currentThread().interrupt();
    assertThatThrownBy(() -> diagnose(directory)).isInstanceOf(CancellationException.class);
    assertThat(Thread.interrupted()).isTrue();
  }

  @Test
  void aSavedTraceGivesTheSameReport() throws IOException {
    for (String capture : List.of("cudecomp-4x3", "pytorch-slow-checkpoint")) {
      Trace trace =
          Diagnosis.read(
              List.of(Folder.capture(capture).writeTo(directory.resolve(capture))), Progress.NONE);
      TraceFile.save(trace, directory.resolve("saved"));
      assertThat(Diagnosis.report(TraceFile.load(directory.resolve("saved"))))
          .isEqualTo(Diagnosis.report(trace));
    }
  }
}
