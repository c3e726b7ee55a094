package dev.gridlock.app.workbench;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProfileJourneyTest {
  @Test
  void aProfileOpensWithItsPictures(@TempDir Path settings) {
    try (Session session = new Session(settings)) {
      session.open(Session.SAMPLES.resolve("profiles/slow-loader"));
      assertThat(session.verdict()).isEqualTo("SLOW");
      assertThat(session.text("#problems")).contains("Rank 2's", "not 471 ms");
      assertThat(List.of("#waiting", "#breakdown", "#critical-path")).allMatch(session::shows);

      session.open(Session.SAMPLES.resolve("cudecomp.grid"));
      assertThat(session.verdict()).isEqualTo("HANG");
      assertThat(session.shows("#profile")).isFalse();
    }
  }
}
