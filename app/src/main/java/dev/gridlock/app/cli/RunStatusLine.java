package dev.gridlock.app.cli;

import dev.gridlock.runtime.driver.Progress;
import dev.gridlock.simulator.Words;
import java.time.Duration;
import java.util.Locale;
import java.util.function.Consumer;

/// Shows on standard error how a run stands, if it takes a while and someone is watching.
final class RunStatusLine implements Consumer<Progress>, AutoCloseable {
  private static final String ERASE = "\r\u001B[K";

  private final Console console;
  private final long showFrom = System.nanoTime() + Duration.ofMillis(400).toNanos();
  private boolean drawn;

  RunStatusLine(Console console) {
    this.console = console;
  }

  @Override
  public void accept(Progress progress) {
    if (console.interactive() && System.nanoTime() - showFrom > 0) {
      String silence =
          progress.quiet().toMillis() < 300
              ? ""
              : String.format(
                  Locale.ROOT,
                  "; nothing has happened for %.1f s",
                  progress.quiet().toMillis() / 1e3);
      String line =
          "%s: %s completed, %d of %d ranks waiting%s"
              .formatted(
                  progress.backend(),
                  Words.count(progress.callsCompleted(), "call"),
                  progress.waiting().size(),
                  progress.ranks(),
                  silence);
      console.err().writer().append(ERASE + line).flush();
      drawn = true;
    }
  }

  @Override
  public void close() {
    if (drawn) {
      console.err().writer().append(ERASE).flush();
    }
  }
}
