package dev.gridlock.views.fx;

import dev.gridlock.views.paint.TextStyle;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javafx.scene.text.Font;

/// The typefaces that come with Gridlock, so that it looks the same on every machine.
public final class Fonts {
  private static final String FOLDER = "/com/formdev/flatlaf/fonts/";
  private static final Map<TextStyle.Face, String> NAMES =
      Map.of(
          TextStyle.Face.PLAIN, load("inter/Inter-Regular.otf"),
          TextStyle.Face.STRONG, load("inter/Inter-SemiBold.otf"),
          TextStyle.Face.CODE, load("jetbrains_mono/JetBrainsMono-Regular.ttf"));
  private static final Map<TextStyle, Font> FONTS = new ConcurrentHashMap<>();

  private Fonts() {}

  /// The first call also makes the faces known to style sheets.
  public static Font of(TextStyle type) {
    return FONTS.computeIfAbsent(type, _ -> new Font(NAMES.get(type.face()), type.size()));
  }

  private static String load(String file) {
    try (InputStream in = Fonts.class.getResourceAsStream(FOLDER + file)) {
      return Font.loadFont(in, 12).getName();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
