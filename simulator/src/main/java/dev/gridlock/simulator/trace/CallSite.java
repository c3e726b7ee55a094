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

  /// Py-spy leaves out the folder that a package is installed in.
  private static final List<String> LIBRARY_STARTS =
      List.of(
          "torch/",
          "torchvision/",
          "torchmetrics/",
          "safetensors/",
          "accelerate/",
          "lightning/",
          "pytorch_lightning/",
          "lightning_fabric/",
          "transformers/",
          "datasets/",
          "deepspeed/",
          "numpy/",
          "mpi4py/",
          "tqdm/",
          "requests/",
          "urllib3/",
          "multiprocessing/",
          "concurrent/futures/",
          "asyncio/",
          "logging/",
          "http/client.py",
          "threading.py",
          "contextlib.py",
          "selectors.py",
          "queue.py",
          "socket.py",
          "ssl.py",
          "subprocess.py",
          "runpy.py");

  /// The innermost frame that is the user's own and not a library's, or else this one.
  public CallSite own() {
    for (CallSite frame = this; frame != null; frame = frame.caller) {
      if (!frame.isInLibrary()) {
        return frame;
      }
    }
    return this;
  }

  /// Whether its file shows that this frame is none of the user's own.
  public boolean isInLibrary() {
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

  /// "`H5Dwrite`, from `main` at h5.c:8": this frame and the outermost two. Empty without a name.
  public String origin() {
    List<CallSite> frames = frames();
    StringBuilder text = new StringBuilder(function.isEmpty() ? "" : "`" + function + "`");
    for (CallSite frame : frames.subList(Math.max(1, frames.size() - 2), frames.size())) {
      text.append(", from `").append(frame.function).append('`');
    }
    Location last = frames.getLast().location;
    return caller == null || last.line() == 0
        ? text.toString()
        : text
            + " at "
            + last.file().substring(last.file().lastIndexOf('/') + 1)
            + ":"
            + last.line();
  }

  /// "model.py:12", or the function where a stack has no line numbers.
  @Override
  public String toString() {
    return location.file().isEmpty() ? function : location.toString();
  }
}
