package dev.gridlock.diagnostics;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gridlock.diagnostics.capture.CaptureFolder;
import dev.gridlock.diagnostics.capture.CaptureManifest;
import dev.gridlock.simulator.report.Report;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.archivers.ArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// A capture of the 4x3 sample in the first version of the format, whole and damaged.
class CaptureFilesTest {
  private static final Path FROZEN =
      Path.of(
          URI.create(CaptureFilesTest.class.getResource("capture/version-1.tar.gz").toString()));

  private static Report diagnose(Path path) {
    return Diagnosis.report(Diagnosis.read(List.of(path), Progress.NONE));
  }

  private static List<Path> unpack(Path folder) throws IOException {
    try (var archive =
        new TarArchiveInputStream(new GZIPInputStream(Files.newInputStream(FROZEN)))) {
      for (ArchiveEntry entry = archive.getNextEntry();
          entry != null;
          entry = archive.getNextEntry()) {
        if (!entry.isDirectory()) {
          Files.copy(archive, folder.resolve(Path.of(entry.getName()).getFileName()));
        }
      }
    }
    return CaptureFolder.in(folder);
  }

  @Test
  void version1StillOpensWithItsSourceLines() {
    Report report = diagnose(FROZEN);

    assertThat(report.culprits()).hasToString("3,8");
    assertThat(report.findings().getFirst().evidence().getFirst().at().excerpt())
        .contains("MPI_Bcast");
    assertThat(report.gaps()).isEmpty();
  }

  @Test
  void aFileThatIsCutOffOrTooNewIsAGap(@TempDir Path folder) throws IOException {
    List<Path> captureFiles = unpack(folder);
    Files.write(captureFiles.get(5), Arrays.copyOf(Files.readAllBytes(captureFiles.get(5)), 5000));
    try (RandomAccessFile captureFile = new RandomAccessFile(captureFiles.get(6).toFile(), "rw")) {
      captureFile.seek(16);
      captureFile.write(99);
    }

    Report report = diagnose(folder);

    assertThat(report.culprits()).hasToString("3,8");
    assertThat(String.join(" ", report.gaps()))
        .contains("cut off", "a newer Gridlock", "left no capture file");
  }

  @Test
  void withoutItsWatcherTheHeartbeatsStillShowTheHang(@TempDir Path folder) throws IOException {
    unpack(folder);
    Files.delete(folder.resolve(CaptureManifest.FILE));

    assertThat(diagnose(folder).culprits()).hasToString("3,8");
  }

  @Test
  void damagedBytesNeverCrashTheReader(@TempDir Path folder) throws IOException {
    List<Path> captureFiles = unpack(folder);
    for (Path other : captureFiles.subList(4, captureFiles.size())) {
      Files.delete(other);
    }
    byte[] whole = Files.readAllBytes(captureFiles.getFirst());
    int[] used = IntStream.range(16, whole.length).filter(at -> whole[at] != 0).toArray();
    Random random = new Random(1);
    for (int round = 0; round < Integer.getInteger("gridlock.rounds", 100); round++) {
      byte[] damaged = whole.clone();
      for (int hits = 1 + random.nextInt(6); hits > 0; hits--) {
        damaged[used[random.nextInt(used.length)] + random.nextInt(3)] = (byte) random.nextInt();
      }
      Files.write(captureFiles.getFirst(), damaged);

      assertThat(diagnose(folder).groups()).as("round " + round).isNotEmpty();
    }
  }
}
