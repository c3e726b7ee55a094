package dev.gridlock.runtime.capture;

import dev.gridlock.simulator.ExternalCommand;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;

/// Catches the signals that users and schedulers send to a job.
final class Signals {
  private static final List<String> PASSED = List.of("INT", "TERM", "HUP", "USR1", "USR2");

  private Signals() {}

  /// Tells `handler` the name of each. The JDK's only way to do this has no supported interface, so
  /// it is reached by reflection. A signal that this process was told to ignore stays ignored.
  static void catchAll(Consumer<String> handler) {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> signalHandler = Class.forName("sun.misc.SignalHandler");
      for (String name : PASSED) {
        Object proxy =
            Proxy.newProxyInstance(
                Signals.class.getClassLoader(),
                new Class<?>[] {signalHandler},
                (_, _, _) -> {
                  handler.accept(name);
                  return null;
                });
        signal
            .getMethod("handle", signal, signalHandler)
            .invoke(null, signal.getConstructor(String.class).newInstance(name), proxy);
      }
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("signals cannot be caught", e);
    }
  }

  static boolean ends(String name) {
    return !name.startsWith("USR");
  }

  /// The terminal sends Ctrl-C to the job as well, and mpirun takes a second one as "skip
  /// clean-up".
  static void pass(String name, long pid) {
    if (!name.equals("INT") || !isInForeground()) {
      ExternalCommand.output(
          List.of("/bin/sh", "-c", "kill -s " + name + " " + pid), Duration.ofSeconds(5));
    }
  }

  private static boolean isInForeground() {
    String status = Proc.text("self/stat");
    List<String> fields = List.of(status.substring(status.lastIndexOf(')') + 1).strip().split(" "));
    return fields.size() > 5 && fields.get(2).equals(fields.get(5));
  }
}
