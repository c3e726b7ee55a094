package dev.gridlock.diagnostics.input;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/// Finds the files in which users add rows to Gridlock's tables.
public final class UserFiles {
  private UserFiles() {}

  /// The file that `variable` names, or else `gridlock/NAME` in the user's configuration, if it
  /// exists.
  public static Optional<Path> find(Map<String, String> environment, String variable, String name) {
    String named = environment.getOrDefault(variable, "");
    if (!named.isEmpty()) {
      return Optional.of(Path.of(named));
    }
    String config = environment.getOrDefault("XDG_CONFIG_HOME", "");
    Path folder =
        config.isEmpty()
            ? Path.of(environment.getOrDefault("HOME", "/"), ".config")
            : Path.of(config);
    return Optional.of(folder.resolve("gridlock", name)).filter(Files::exists);
  }
}
