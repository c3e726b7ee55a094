package dev.gridlock.app.workbench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gridlock.app.workbench.shell.Sample;
import java.nio.file.Path;
import javafx.scene.input.KeyCode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SamplesJourneyTest {
  @Test
  void theWelcomePageOffersWhatOpensAndAFaultsOwnPaneComesForward(@TempDir Path settings) {
    try (Session session = new Session(settings)) {
      assertThat(Sample.all())
          .extracting(Sample::name)
          .contains("signal-litmus.grid", "cudecomp-4x3", "dgx-infiniband-broken")
          .doesNotContain("mpi");
      session.click("#sample-nvshmem-teams-grid");
      assertThat(session.shows("#pane-teams")).isTrue();
      session.open(Session.SAMPLES.resolve("mscclpp-all-gather.grid"));
      assertThat(session.shows("#pane-timeline")).isTrue();
      session.press(KeyCode.CONTROL, KeyCode.DIGIT7);
      assertThat(session.text("#inspector")).contains("signal to rank 1 · block 0, thread 0");
      session
          .open(Session.SAMPLES.resolve("signal-litmus.grid"))
          .press(KeyCode.CONTROL, KeyCode.DIGIT7);
      assertThat(session.text("#inspector"))
          .contains("put data[0] on rank 1")
          .doesNotContain("thread");
    }
  }
}
