package dev.gridlock.app.workbench.document;

import dev.gridlock.diagnostics.Diagnosis;
import dev.gridlock.diagnostics.capture.CaptureFolder;
import dev.gridlock.simulator.InputException;
import dev.gridlock.views.replay.Playback;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Predicate;
import javafx.application.Platform;

/// Reads a capture again and again while its job runs.
final class CapturePoller {
  private static final Duration PAUSE = Duration.ofSeconds(1);

  /// A large capture is read less often, so that polling takes only a part of one core.
  private static final int PAUSES_PER_READING = 3;

  private final Thread thread;

  /// Both listeners run on the UI thread.
  ///
  /// @param onNews returns whether it took the update; if not, it is offered again
  CapturePoller(Path folder, Predicate<Playback> onNews, Consumer<Boolean> onLife) {
    thread =
        Thread.ofPlatform()
            .daemon()
            .name("following")
            .start(
                () -> {
                  try {
                    if (CaptureFolder.isCapture(folder)) {
                      follow(folder, onNews, onLife);
                    }
                  } catch (InterruptedException | CancellationException _) {
                    // The document was closed.
                  }
                });
  }

  private static void follow(Path folder, Predicate<Playback> onNews, Consumer<Boolean> onLife)
      throws InterruptedException {
    AtomicBoolean behind = new AtomicBoolean();
    long life = CaptureFolder.pulse(folder).life();
    while (true) {
      Thread.sleep(PAUSE);
      long before = life;
      life = CaptureFolder.pulse(folder).life();
      boolean live = life != before;
      Platform.runLater(() -> onLife.accept(live));
      if (behind.getAndSet(false) || live) {
        long start = System.nanoTime();
        try {
          Playback latest = OpenedContent.playback(Diagnosis.watch(folder));
          Platform.runLater(() -> behind.set(!onNews.test(latest)));
        } catch (InputException _) {
          // The folder has gone, or is being emptied. What was last read stays on screen.
        }
        Thread.sleep(Duration.ofNanos(PAUSES_PER_READING * (System.nanoTime() - start)));
      }
    }
  }

  void stop() {
    thread.interrupt();
  }
}
