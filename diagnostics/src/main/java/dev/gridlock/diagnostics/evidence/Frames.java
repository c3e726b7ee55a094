package dev.gridlock.diagnostics.evidence;

import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Location;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Builds stacks.
public final class Frames {
  /// Frames further out are dropped.
  public static final int MAX_DEPTH = 128;

  private static final Set<String> OUTERMOST =
      Set.of("<module>", "_run_module_as_main", "_bootstrap");

  private Frames() {}

  /// Whether a traceback reaches the start of its program. That of a caught exception starts at the
  /// frame that caught it.
  public static boolean hasUnwound(CallSite traceback) {
    return OUTERMOST.contains(traceback.frames().getLast().function());
  }

  public static CallSite frame(String function, String file, int line) {
    return new CallSite(function, Location.of(file, Math.max(0, line)), null);
  }

  /// Links frames, given innermost first.
  public static @Nullable CallSite link(List<CallSite> frames) {
    CallSite stack = null;
    for (CallSite frame : frames.subList(0, Math.min(MAX_DEPTH, frames.size())).reversed()) {
      stack = new CallSite(frame.function(), frame.location(), stack);
    }
    return stack;
  }
}
