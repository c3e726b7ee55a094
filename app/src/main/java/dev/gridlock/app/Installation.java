package dev.gridlock.app;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;

/// The files that come with Gridlock.
public final class Installation {
  public static final String VERSION = "Gridlock 0.1.0";

  private Installation() {}

  /// The manual's `samples/...` means the installed one, wherever the user is.
  public static String located(String argument) {
    if (!argument.startsWith("samples/") || new File(argument).exists()) {
      return argument;
    }
    Path installed = sample(argument.substring("samples/".length()));
    return Files.exists(installed) ? installed.toString() : argument;
  }

  /// A file or folder under `samples/`, relative to the working folder if it lies within that.
  public static Path sample(String name) {
    Path sample =
        Path.of(System.getProperty("gridlock.home", ""), "samples", name).toAbsolutePath();
    Path here = Path.of("").toAbsolutePath();
    return sample.startsWith(here) ? here.relativize(sample) : sample;
  }
}
