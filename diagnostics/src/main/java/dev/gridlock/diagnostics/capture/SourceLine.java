package dev.gridlock.diagnostics.capture;

import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Location;
import java.util.Objects;
import java.util.stream.Stream;

/// Where in its source a program makes a call.
///
/// @param offset of the return address in the binary
/// @param line 0 for a binary without debug information
public record SourceLine(
    String binary, long offset, String function, String file, int line, String text) {
  public SourceLine {
    Stream.of(binary, function, file, text).forEach(Objects::requireNonNull);
  }

  static SourceLine unknown(String binary, long offset, String function) {
    return new SourceLine(binary, offset, function, "", 0, "");
  }

  public CallSite site() {
    if (line <= 0) {
      return new CallSite(
          function,
          Location.of(
              binary.substring(binary.lastIndexOf('/') + 1) + "+0x" + Long.toHexString(offset), 0),
          null);
    }
    int indent = text.length() - text.stripLeading().length();
    return new CallSite(
        function,
        new Location(file, line, text.isBlank() ? 0 : indent + 1, text.strip().length(), text),
        null);
  }
}
