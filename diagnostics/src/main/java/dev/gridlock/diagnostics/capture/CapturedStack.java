package dev.gridlock.diagnostics.capture;

import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Location;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Where a captured call was made, in the terms of the user's own program.
public final class CapturedStack {
  private static final int MAX_FRAMES = 16;

  private CapturedStack() {}

  /// The site stands at the innermost line of the user's own. If that line calls into a library,
  /// the site has the name of the function that it calls. Null if nothing is known of the place.
  public static @Nullable CallSite site(Definitions definitions, int site, SourceLines lines) {
    Definition.Caller caller = definitions.get(site, Definition.Caller.class);
    SourceLine direct = lines.of(caller);
    if (caller == null || direct == null) {
      return null;
    }
    List<CallSite> frames = frames(definitions, caller, lines);
    if (frames.isEmpty()) {
      return direct.site();
    }
    int own = 0;
    while (own < frames.size() && !isOwn(frames.get(own))) {
      own++;
    }
    // PyTorch's frames are kept, as in its dumps: they tell a backward pass from a checkpoint.
    boolean python = frames.getFirst().location().file().endsWith(".py");
    int shown = own < frames.size() && !python ? own : 0;
    CallSite callers = null;
    for (CallSite frame : frames.subList(shown, frames.size()).reversed()) {
      if (!frame.function().isEmpty()) {
        callers = new CallSite(frame.function(), frame.location(), callers);
      }
    }
    Location place = frames.get(shown).location();
    if (shown == 0 && !frames.getFirst().function().isEmpty()) {
      return callers;
    }
    String called =
        frames.subList(0, shown).reversed().stream()
            .map(CallSite::function)
            .filter(function -> !function.isEmpty())
            .findFirst()
            .orElse(caller.function());
    return new CallSite(called, place, callers);
  }

  private static boolean isOwn(CallSite frame) {
    return frame.location().line() > 0 && !frame.isInLibrary();
  }

  private static List<CallSite> frames(
      Definitions definitions, Definition.Caller caller, SourceLines lines) {
    List<CallSite> frames = new ArrayList<>();
    for (Definition.Frame frame = definitions.get(caller.stack(), Definition.Frame.class);
        frame != null && frames.size() < MAX_FRAMES;
        frame = definitions.get(frame.caller(), Definition.Frame.class)) {
      SourceLine line = lines.of(frame);
      if (line == null) {
        break;
      }
      // For a hidden function of a stripped library, addr2line names the exported one before it.
      boolean trusted = line.line() > 0 || !line.binary().contains(".so");
      String function =
          trusted && !line.function().isEmpty()
              ? line.function()
              : SourceLines.withoutParameters(frame.function());
      frames.add(new CallSite(function, line.site().location(), null));
    }
    return frames;
  }
}
