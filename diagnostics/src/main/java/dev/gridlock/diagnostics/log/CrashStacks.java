package dev.gridlock.diagnostics.log;

import dev.gridlock.diagnostics.evidence.FactType;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// Finds in a crash's native stack the library in which the process died. It reads the forms of
/// glibc, Open MPI, UCX, glog and gdb.
@SuppressWarnings("BadInstanceof") // It tries a pattern and names the match in one step.
final class CrashStacks implements LineReader {
  private static final List<String> STARTS =
      List.of(
          "] Signal: ", "Caught signal ", "Segfault encountered", "*** SIG", "received signal SIG");
  private static final int MAX_LINES = 40;

  private static final Pattern LIBRARY =
      Pattern.compile("[/ ]([\\w+-]{1,80}+)(?:\\.[\\w-]+)*?\\.so[.\\d]*+(?:\\((\\w*)|\\)|\\s*$)");
  private static final Pattern FUNCTION =
      Pattern.compile("(?:0x\\p{XDigit}++ +(?:\\d+ +|in )?|, line \\d+, in )([A-Za-z_][\\w:~]*+)");

  /// The frames of the signal's handler, and of the C library that was only handed a bad pointer.
  private static final Pattern BYSTANDER =
      Pattern.compile(
          "lib(?:c|c-.*|pthread.*|ucs|stdc\\+\\+|gcc_s|open-pal)|__\\w+|_?(?:mem|str)\\w+|ucs_\\w+|raise|abort|gsignal|pthread_kill|killpg|opal_\\w+");

  private final FactSink facts;
  private @Nullable Line crash;

  CrashStacks(FactSink facts) {
    this.facts = facts;
  }

  @Override
  public List<String> cues() {
    return STARTS;
  }

  @Override
  public boolean isInBlock() {
    return crash != null;
  }

  @Override
  public void read(Line line) {
    Line start = crash;
    if (STARTS.stream().anyMatch(line.text()::contains)) {
      boolean crashed = !line.text().contains("TERM") && !line.text().contains("Terminated");
      crash = start == null && crashed ? line : start;
    } else if (start != null && line.number() > start.number() + MAX_LINES) {
      crash = null;
    } else if (start != null) {
      String place = place(line);
      if (!place.isEmpty()) {
        facts.add(FactType.CRASHED_IN, place, start.emitter(), line);
        crash = null;
      }
    }
  }

  private static String place(Line line) {
    if (line.find(LIBRARY) instanceof Matcher library) {
      String function = Line.text(library, 2);
      return BYSTANDER.matcher(library.group(1)).matches()
          ? ""
          : library.group(1) + (function.isEmpty() ? "" : " (" + function + ")");
    }
    return line.find(FUNCTION) instanceof Matcher function
            && !BYSTANDER.matcher(function.group(1)).matches()
        ? function.group(1)
        : "";
  }
}
