package dev.gridlock.runtime.work;

import dev.gridlock.simulator.InputException;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Owns the threads of a run, and knows at every moment whether any of them has work.
///
/// A thread that hands work over marks the receiver busy before it goes idle itself. A thread that
/// is slow, or is ready but has no processor, is therefore never mistaken for one that waits.
public final class RunThreads implements AutoCloseable {
  /// Work that ends early when the run does.
  public interface Task {
    void run() throws InterruptedException, IOException;
  }

  private final Set<Thread> threads = new HashSet<>();
  private int busy;
  private long idleSince = System.nanoTime();
  private @Nullable Throwable failure;
  private boolean closed;

  /// Runs the task on a thread of its own. It is busy except while it waits at a [Mailbox].
  public void start(Task task) {
    start(Thread.ofVirtual(), task);
  }

  /// The same for a task that blocks in native code, or must stay on one system thread.
  public void startNative(String name, Task task) {
    start(Thread.ofPlatform().daemon().name(name), task);
  }

  private synchronized void start(Thread.Builder builder, Task task) {
    if (!closed) {
      begin();
      threads.add(builder.start(() -> run(task)));
    }
  }

  private void run(Task task) {
    try {
      task.run();
    } catch (InterruptedException _) {
      // The run is over.
    } catch (IOException | RuntimeException | Error e) {
      fail(e);
    } finally {
      synchronized (this) {
        threads.remove(Thread.currentThread());
        end();
      }
    }
  }

  /// Counts work that goes on outside the tasks, or a task's that resumes after [#end].
  public synchronized void begin() {
    busy++;
  }

  public synchronized void end() {
    if (--busy == 0) {
      idleSince = System.nanoTime();
      notifyAll();
    }
  }

  /// Reading from outside the process.
  public interface Read<T> {
    T get() throws IOException;
  }

  /// Lets a task wait for a socket without counting as busy.
  public <T> T whileIdle(Read<T> read) throws IOException {
    end();
    try {
      return read.get();
    } finally {
      begin();
    }
  }

  /// Makes [#awaitIdle] throw. Only the first failure counts.
  public synchronized void fail(Throwable cause) {
    if (failure == null) {
      failure = cause;
      notifyAll();
    }
  }

  /// Waits until work has stopped once more, but no longer than `patience`.
  ///
  /// @return for how long nothing has had work, or null if something has
  @SuppressWarnings("WaitNotInLoop") // Callers poll, so waking early does no harm.
  public synchronized @Nullable Duration awaitIdle(Duration patience) throws InterruptedException {
    if (failure == null) {
      wait(patience.toMillis());
    }
    switch (failure) {
      case null -> {}
      case RuntimeException unchecked -> throw unchecked;
      case OutOfMemoryError _ ->
          throw new InputException(
              "the run needs more memory than Java may use here; try fewer ranks or smaller counts",
              failure);
      default -> throw new IllegalStateException(failure);
    }
    return idleTime();
  }

  /// For how long nothing has had work, or null if something has.
  public synchronized @Nullable Duration idleTime() {
    return busy > 0 ? null : Duration.ofNanos(System.nanoTime() - idleSince);
  }

  /// Interrupts all tasks and waits for them to end.
  @Override
  public void close() {
    List<Thread> running;
    synchronized (this) {
      closed = true;
      running = List.copyOf(threads);
    }
    running.forEach(Thread::interrupt);
    running.forEach(thread -> Cleanup.finish(thread::join));
  }
}
