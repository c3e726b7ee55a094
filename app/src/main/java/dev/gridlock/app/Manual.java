package dev.gridlock.app;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/// The pages of the manual that is installed with Gridlock.
public final class Manual {
  private Manual() {}

  /// Their file names, in order.
  public static List<String> pages() {
    return Stream.ofNullable(folder().toFile().list())
        .flatMap(Stream::of)
        .filter(name -> name.endsWith(".md"))
        .sorted()
        .toList();
  }

  /// In Markdown. A page that is missing says so.
  public static String page(String name) {
    try {
      return Files.readString(folder().resolve(name));
    } catch (IOException _) {
      return "The manual is not in " + folder().toAbsolutePath() + ".";
    }
  }

  private static Path folder() {
    return Path.of(System.getProperty("gridlock.home", ""), "docs");
  }
}
