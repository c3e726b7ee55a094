package dev.gridlock.app.workbench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gridlock.diagnostics.capture.CaptureManifest;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class CaptureJourneyTest {
  @Test
  @Timeout(60)
  void aCaptureIsFollowedUntilItsJobHasEnded(@TempDir Path settings, @TempDir Path folder)
      throws InterruptedException {
    CaptureManifest.NONE.write(folder);
    try (Session session = new Session(settings)) {
      session.open(folder);
      assertThat(session.verdict()).isEqualTo("INCONCLUSIVE");

      while (!session.settle().verdict().equals("HEALTHY")) {
        CaptureManifest.of(0, false, false, List.of(), List.of()).write(folder);
        Thread.sleep(100);
      }
    }
  }
}
