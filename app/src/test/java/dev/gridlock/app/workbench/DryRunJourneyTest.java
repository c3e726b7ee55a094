package dev.gridlock.app.workbench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gridlock.app.dryrun.DryRunOptions;
import dev.gridlock.app.dryrun.DryRunner;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.layout.Grid;
import dev.gridlock.simulator.layout.Layout;
import dev.gridlock.simulator.store.TraceFile;
import dev.gridlock.simulator.trace.DryRun;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javafx.scene.input.KeyCode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DryRunJourneyTest {
  @Test
  void anotherGridRunsTheCommandAgainOnceTheUserHasAgreed(
      @TempDir Path settings, @TempDir Path folder) {
    DryRun run =
        new DryRun(
            List.of("sh", "-c", "echo {rows} rows; exit 1"),
            folder.toString(),
            Layout.of(Grid.of(2, 2), 2),
            Map.of());
    Path saved = folder.resolve("run.trace");
    try {
      TraceFile.save(DryRunner.run(run, DryRunOptions.USUAL, null, _ -> {}).trace(), saved);
    } catch (InputException e) {
      assumeTrue(false, e.getMessage());
    }

    try (Session session = new Session(settings)) {
      enter(session.open(saved), "3x2");
      assertThat(session.text(".dialog")).contains("echo 3 rows");
      assertThat(gaps(session.press(KeyCode.ESCAPE))).contains("2 rows");

      assertThat(gaps(enter(session, "3x2").press(KeyCode.ENTER))).contains("3 rows");
      assertThat(gaps(enter(session, "5x1"))).contains("5 rows");
    }
  }

  private static Session enter(Session session, String grid) {
    return session
        .click("#dry-run-grid")
        .press(KeyCode.CONTROL, KeyCode.A)
        .type(grid)
        .press(KeyCode.ENTER);
  }

  private static String gaps(Session session) {
    return session.here().playback().trace().gaps().toString();
  }
}
