package dev.gridlock.simulator.trace;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// A stack frame, with the frames that called it.
///
/// @param function empty at the top level of a scenario
public record CallSite(String function, Location location, @Nullable CallSite caller) {
  private static final List<String> LIBRARY_PATHS =
      List.of(
          "-packages/",
          "/lib/python",
          "<frozen ",
          "/torch/distributed/",
          "/torch/csrc/",
          "/sysdeps/",
          "nptl/",
          ".so.");
  private static final List<String> LIBRARY_STARTS =
      List.of("torch/", "safetensors/", "threading.py", "contextlib.py");

  /// The innermost frame that is the user's own and not a library's, or else this one.
  public CallSite own() {
    return frames().stream().filter(frame -> !frame.isInLibrary()).findFirst().orElse(this);
  }

  private boolean isInLibrary() {
    String file = location.file();
    return file.isEmpty()
        || file.endsWith(".so")
        || LIBRARY_PATHS.stream().anyMatch(file::contains)
        || LIBRARY_STARTS.stream().anyMatch(file::startsWith);
  }

  /// This frame and its callers, innermost first.
  public List<CallSite> frames() {
    List<CallSite> frames = new ArrayList<>();
    for (CallSite frame = this; frame != null; frame = frame.caller) {
      frames.add(frame);
    }
    return frames;
  }

  /// "model.py:12", or the function where a stack has no line numbers.
  @Override
  public String toString() {
    return location.file().isEmpty() ? function : location.toString();
  }
}
