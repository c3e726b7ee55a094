package dev.gridlock.app.workbench.document;

import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import javafx.application.Platform;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.value.ObservableValue;
import org.jspecify.annotations.Nullable;

/// Runs one piece of work at a time off the UI thread. A new piece interrupts the one before it,
/// whose answer is dropped.
public final class BackgroundTask {
  /// What is going on.
  ///
  /// @param fraction from 0 to 1, or negative if that is not known
  public record Status(String text, double fraction) {}

  /// Work that may tell its status, from any thread and as often as it likes.
  public interface Work<T> {
    T run(Consumer<Status> progress);
  }

  /// A part of the window with a task of its own, which must be done before a picture is taken.
  public interface Owner {
    boolean isBusy();
  }

  private final ObjectProperty<Status> status = new SimpleObjectProperty<>();
  private @Nullable Thread current;

  /// Null while there is nothing to do.
  public ObservableValue<Status> status() {
    return status;
  }

  public boolean isBusy() {
    return current != null;
  }

  /// Unless the work is cancelled, one of `onDone` and `onFailure` is called on the UI thread.
  public <T> void start(
      String text, Work<T> work, Consumer<T> onDone, Consumer<Throwable> onFailure) {
    if (current != null) {
      current.interrupt();
    }
    current = Thread.ofPlatform().daemon().name(text).unstarted(() -> run(work, onDone, onFailure));
    status.set(new Status(text, -1));
    current.start();
  }

  public void cancel() {
    if (current != null) {
      current.interrupt();
      current = null;
      status.set(null);
    }
  }

  private <T> void run(Work<T> work, Consumer<T> onDone, Consumer<Throwable> onFailure) {
    Thread self = Thread.currentThread();
    var latest = new AtomicReference<@Nullable Status>();
    try {
      T result =
          work.run(
              update -> {
                if (latest.getAndSet(update) == null) {
                  ifCurrent(self, () -> status.set(latest.getAndSet(null)));
                }
              });
      ifCurrent(self, () -> finish(() -> onDone.accept(result)));
    } catch (RuntimeException | Error failure) {
      ifCurrent(self, () -> finish(() -> onFailure.accept(failure)));
    }
  }

  private void finish(Runnable answer) {
    current = null;
    answer.run();
    if (current == null) {
      status.set(null);
    }
  }

  private void ifCurrent(Thread worker, Runnable action) {
    Platform.runLater(
        () -> {
          if (worker.equals(current)) {
            action.run();
          }
        });
  }
}
