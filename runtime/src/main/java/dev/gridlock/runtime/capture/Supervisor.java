package dev.gridlock.runtime.capture;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.gridlock.simulator.InputException;
import java.io.BufferedReader;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/// The launcher's shell, which starts the job and is its parent. See `scripts/capture.sh`.
///
/// It is sent words that end in NUL: first the plan, then an empty word after it and after each
/// `ending`, and `done` once this process's exit status counts. It sends lines to standard input:
/// `started PID`, `ending` before it passes on a signal that ends the job, and `exit STATUS`.
final class Supervisor {
  private final long pid;
  private final OutputStream replies;
  private final BufferedReader news =
      new BufferedReader(new InputStreamReader(System.in, US_ASCII));
  private final CountDownLatch ended = new CountDownLatch(1);
  private volatile int status;

  Supervisor() {
    String[] address = System.getProperty("gridlock.supervisor", "").split(":", -1);
    if (address.length != 2) {
      throw new InputException("capture has to be started through the `gridlock` launcher");
    }
    pid = Long.parseLong(address[0]);
    try {
      replies = new FileOutputStream("/proc/self/fd/" + address[1]);
    } catch (IOException e) {
      throw new InputException("the launcher has gone", e);
    }
  }

  long pid() {
    return pid;
  }

  /// Returns the job's process id.
  ///
  /// @param plan how many of the last arguments are the command; what to do with standard output
  ///   and standard error; and the variables to add
  long start(List<String> plan) {
    plan.forEach(this::send);
    send("");
    return Long.parseLong(next().substring("started ".length()));
  }

  /// From now on `ending` runs whenever a signal tells the job to end.
  void listen(Runnable ending) {
    Runnable listener =
        () -> {
          String line = next();
          for (; line.equals("ending"); line = next()) {
            ending.run();
            send("");
          }
          status = Integer.parseInt(line.substring("exit ".length()));
          ended.countDown();
          // The launcher closes the pipe if the user will not wait for the diagnosis.
          next();
        };
    Thread.ofPlatform().daemon().name("supervisor").start(listener);
  }

  OptionalInt await(Duration time) throws InterruptedException {
    return ended.await(time.toMillis(), TimeUnit.MILLISECONDS)
        ? OptionalInt.of(status)
        : OptionalInt.empty();
  }

  void done() {
    send("done");
  }

  private String next() {
    try {
      String line = news.readLine();
      if (line != null) {
        return line;
      }
    } catch (IOException _) {
      // The same as the end of the pipe.
    }
    // The launcher was killed, or could not start the job. Nobody is left to report to.
    System.exit(2);
    throw new AssertionError();
  }

  private synchronized void send(String word) {
    try {
      replies.write((word + "\0").getBytes(Charset.forName(System.getProperty("native.encoding"))));
    } catch (IOException _) {
      // The launcher has gone, which `next` finds out too.
    }
  }
}
