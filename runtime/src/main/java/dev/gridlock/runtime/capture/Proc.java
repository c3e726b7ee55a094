package dev.gridlock.runtime.capture;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// Linux's `/proc`.
public final class Proc {
  private static final double TICKS = 100;

  private Proc() {}

  /// Empty for a process that has gone, or is someone else's.
  public static String text(String file) {
    try {
      return Files.readString(Path.of("/proc", file), ISO_8859_1);
    } catch (IOException _) {
      return "";
    }
  }

  /// The variables that it was started with.
  public static Map<String, String> environment(long pid) {
    return Stream.of(new String(text(pid + "/environ").getBytes(ISO_8859_1), UTF_8).split("\0"))
        .map(entry -> entry.split("=", 2))
        .filter(pair -> pair.length == 2)
        .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1], (first, _) -> first));
  }

  /// The letter of `ps`, for `PID` or `PID/task/TID`. It is X for one that has gone.
  static char state(String task) {
    return stat(task, 3).orElse("X").charAt(0);
  }

  /// In seconds since the host started.
  public static double started(long pid) {
    return Long.parseLong(stat("" + pid, 22).orElse("0")) / TICKS;
  }

  /// The seconds for which its main thread has computed.
  static double busy(long pid) {
    return IntStream.of(14, 15)
            .mapToLong(field -> Long.parseLong(stat(pid + "/task/" + pid, field).orElse("0")))
            .sum()
        / TICKS;
  }

  /// A field as proc(5) numbers them. The second is a name, which may hold anything.
  private static Optional<String> stat(String task, int field) {
    String line = text(task + "/stat");
    return Stream.of(line.substring(line.lastIndexOf(')') + 1).strip().split(" "))
        .filter(each -> !each.isEmpty())
        .skip(field - 3)
        .findFirst();
  }

  /// Also under the name of a script, or of a title that it gave itself.
  static boolean isPython(long pid) {
    return link(pid + "/exe").replaceFirst(".*/", "").startsWith("python");
  }

  public static String hostName() {
    return text("sys/kernel/hostname").strip().replaceFirst("[./].*", "");
  }

  /// Where a link such as `PID/fd/1` leads. Empty if there is none.
  public static String link(String file) {
    try {
      return Files.readSymbolicLink(Path.of("/proc", file)).toString();
    } catch (IOException _) {
      return "";
    }
  }

  /// What a process has open: paths, and sockets as `socket:[inode]`.
  public static Set<String> openFiles(long pid) {
    return Folders.list(Path.of("/proc/" + pid + "/fd")).stream()
        .map(file -> link(pid + "/fd/" + file.getName()))
        .collect(Collectors.toSet());
  }
}
