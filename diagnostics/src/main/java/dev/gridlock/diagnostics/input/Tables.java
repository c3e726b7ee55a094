package dev.gridlock.diagnostics.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/// The tables that come with Gridlock.
public final class Tables {
  private Tables() {}

  public static String read(Class<?> beside, String name) {
    try (InputStream table = requireNonNull(beside.getResourceAsStream(name))) {
      return new String(table.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
