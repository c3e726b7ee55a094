package dev.gridlock.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/// Asks another program a question.
public final class ExternalCommand {
  private ExternalCommand() {}

  /// What it prints. Empty if it is not installed or takes too long.
  public static Optional<String> output(List<String> command, Duration patience) {
    Process process;
    try {
      process =
          new ProcessBuilder(command)
              .redirectError(ProcessBuilder.Redirect.DISCARD)
              .redirectInput(new File("/dev/null"))
              .start();
    } catch (IOException _) {
      return Optional.empty();
    }
    FutureTask<String> output =
        new FutureTask<>(() -> new String(process.getInputStream().readAllBytes(), UTF_8));
    Thread.ofPlatform().daemon().start(output);
    try {
      return Optional.of(output.get(patience.toMillis(), TimeUnit.MILLISECONDS));
    } catch (ExecutionException | TimeoutException _) {
      return Optional.empty();
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    } finally {
      process.toHandle().destroyForcibly();
    }
  }
}
