package dev.gridlock.runtime.dryrun;

import dev.gridlock.runtime.capture.Proc;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.Words;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Keeps a dry run within the memory of this machine, or of its container.
public final class Memory {
  private static final long MIB = 1 << 20;
  private static final long RESERVE = 256 * MIB;

  private Memory() {}

  /// Refuses a job that cannot fit, by the least that such ranks have been measured to take.
  public static void check(Launch launch, int ranks) {
    boolean python = launch instanceof Launch.Python;
    long base = RESERVE + (python ? 512 * MIB : 0);
    long each = (python ? 24 : 8) * MIB;
    long free = available();
    if (base + ranks * each > free) {
      throw new InputException(
          "a dry run of "
              + Words.count(ranks, "rank")
              + " needs at least "
              + Words.bytes(base + ranks * each)
              + " of memory, and "
              + Words.bytes(free)
              + " is free. That is enough for about "
              + Words.count(Math.max(0, free - base) / each, "rank")
              + "; for more, write a scenario.");
    }
  }

  /// Ends a job before the kernel would kill one of its ranks, which would look like its fault.
  public static void checkReserve() {
    if (available() < RESERVE) {
      throw new InputException(
          "the dry run was stopped, because this machine ran out of memory; try fewer ranks");
    }
  }

  private static long available() {
    long free = 1024 * number(Proc.text("meminfo"), "MemAvailable:", Long.MAX_VALUE / 1024);
    for (String line : Proc.text("self/cgroup").lines().toList()) {
      List<String> fields = List.of(line.split(":", 3));
      boolean unified = fields.get(1).isEmpty();
      if (unified || fields.get(1).contains("memory")) {
        Path top = Path.of("/sys/fs/cgroup", fields.get(1));
        for (Path group = Path.of(top + fields.get(2));
            group != null && group.startsWith(top);
            group = group.getParent()) {
          long limit =
              number(
                  text(group, unified ? "memory.max" : "memory.limit_in_bytes"),
                  "",
                  Long.MAX_VALUE);
          free =
              Math.min(
                  free,
                  limit - number(text(group, "memory.stat"), unified ? "anon " : "total_rss ", 0));
        }
      }
    }
    return free;
  }

  private static long number(String text, String label, long otherwise) {
    Matcher found = Pattern.compile("(?m)^" + label + "\\s*(\\d{1,18})\\b").matcher(text);
    return found.find() ? Long.parseLong(found.group(1)) : otherwise;
  }

  private static String text(Path group, String file) {
    try {
      return Files.readString(group.resolve(file));
    } catch (IOException _) {
      return "";
    }
  }
}
