package dev.gridlock.app.workbench.document;

import dev.gridlock.simulator.AtomicFile;
import dev.gridlock.simulator.InputException;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tinylog.Logger;

/// What the workbench remembers from one start to the next. Losing it is never worth an error.
public final class Settings {
  private static final int MOST_RECENT = 10;
  private static final String RECENT = "recent.";

  private final @Nullable Path folder;
  private final Properties values = new Properties();

  private Settings(@Nullable Path folder) {
    this.folder = folder;
  }

  /// The user's own, in `$XDG_CONFIG_HOME/gridlock` or `~/.config/gridlock`.
  public static Settings ofUser() {
    String base = System.getenv("XDG_CONFIG_HOME");
    return in(
        base == null || base.isBlank()
            ? Path.of(System.getProperty("user.home"), ".config", "gridlock")
            : Path.of(base, "gridlock"));
  }

  public static Settings in(Path folder) {
    Settings settings = new Settings(folder);
    try (InputStream in = Files.newInputStream(file(folder))) {
      settings.values.load(in);
    } catch (IOException | IllegalArgumentException _) {
      settings.values.clear();
    }
    return settings;
  }

  /// The defaults, never written anywhere.
  public static Settings forgetful() {
    return new Settings(null);
  }

  public @Nullable Path folder() {
    return folder;
  }

  public String get(String key, String fallback) {
    return values.getProperty(key, fallback);
  }

  public double number(String key, double fallback) {
    try {
      double value = Double.parseDouble(get(key, ""));
      return Double.isFinite(value) ? value : fallback;
    } catch (NumberFormatException _) {
      return fallback;
    }
  }

  public void set(String key, Object value) {
    values.setProperty(key, value.toString());
  }

  public void forget(String prefix) {
    values.keySet().removeIf(key -> key.toString().startsWith(prefix));
  }

  /// The latest first, without those that are gone.
  public List<Path> recent() {
    return paths(RECENT);
  }

  /// A list that [#setPaths] stored, without the paths that are gone.
  List<Path> paths(String prefix) {
    return IntStream.iterate(0, place -> values.containsKey(prefix + place), place -> place + 1)
        .mapToObj(place -> new File(get(prefix + place, "")))
        .filter(file -> file.isAbsolute() && file.exists())
        .map(File::toPath)
        .toList();
  }

  void setPaths(String prefix, List<Path> paths) {
    forget(prefix);
    for (int place = 0; place < paths.size(); place++) {
      set(prefix + place, paths.get(place));
    }
  }

  void addRecent(Path path) {
    List<Path> paths =
        Stream.concat(Stream.of(path), recent().stream()).distinct().limit(MOST_RECENT).toList();
    setPaths(RECENT, paths);
    save();
  }

  public void save() {
    if (folder != null) {
      try {
        Files.createDirectories(folder);
        AtomicFile.write(file(folder), out -> values.store(out, "Gridlock workbench"));
      } catch (IOException | InputException e) {
        Logger.warn("the settings were not saved: {}", e.getMessage());
      }
    }
  }

  private static Path file(Path folder) {
    return folder.resolve("workbench.properties");
  }
}
