package dev.gridlock.app.workbench.ui;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import atlantafx.base.theme.PrimerDark;
import atlantafx.base.theme.PrimerLight;
import dev.gridlock.views.fx.Fonts;
import dev.gridlock.views.paint.TextStyle;
import dev.gridlock.views.paint.Theme;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import javafx.application.Application;
import javafx.scene.Scene;
import javafx.scene.paint.Color;

/// Dresses a scene in a theme. The controls take their colours from the same [Theme] as the
/// pictures.
public final class Appearance {
  private Appearance() {}

  public static void apply(Scene scene, Theme theme, int codeSize) {
    Fonts.of(TextStyle.BODY);
    var base = theme == Theme.DARK ? new PrimerDark() : new PrimerLight();
    Application.setUserAgentStylesheet(base.getUserAgentStylesheet());
    String colours =
        Base64.getEncoder().encodeToString((colours(theme) + sizes(codeSize)).getBytes(UTF_8));
    scene.setFill(Color.web(Theme.css(theme.background)));
    scene
        .getStylesheets()
        .setAll(
            "data:text/css;base64," + colours,
            requireNonNull(Appearance.class.getResource("workbench.css")).toExternalForm());
  }

  /// The height of a line of code or of a log.
  public static double lineHeight(int codeSize) {
    return Math.rint(codeSize * 1.32 + 3);
  }

  private static String sizes(int codeSize) {
    return ".code-area,.paragraph-text>.text{-fx-font-size:%dpx;}.sized .code,.sized .line-number{-fx-font-size:%spx;}"
        .formatted(codeSize, codeSize - 0.5);
  }

  private static String colours(Theme theme) {
    Map<String, Integer> colours = new LinkedHashMap<>();
    colours.put("bg-default", theme.background);
    colours.put("bg-subtle", theme.surface);
    colours.put("bg-overlay", theme == Theme.DARK ? theme.surface : theme.background);
    colours.put("bg-hover", theme.tint(theme.muted, 0.16));
    colours.put("border-default", theme.border);
    colours.put("border-muted", theme.tint(theme.border, 0.7));
    colours.put("fg-default", theme.text);
    colours.put("fg-muted", theme.muted);
    colours.put("fg-subtle", theme.tint(theme.muted, 0.8));
    Map.of(
            "accent",
            theme.accent,
            "danger",
            theme.danger,
            "warning",
            theme.warning,
            "success",
            theme.success)
        .forEach(
            (name, colour) -> {
              colours.put(name + "-fg", colour);
              colours.put(name + "-veil", Theme.translucent(colour, 0.12));
              colours.put(name + "-muted", theme.tint(colour, 0.4));
              colours.put(name + "-subtle", theme.tint(colour, theme == Theme.DARK ? 0.13 : 0.09));
            });
    colours.put("muted-veil", Theme.translucent(theme.muted, 0.14));
    colours.put("keyword", Theme.mix(theme.hue(2), theme.text, 0.3));
    colours.put("builtin", Theme.mix(theme.hue(0), theme.text, 0.3));
    colours.put("string", Theme.mix(theme.hue(1), theme.text, 0.3));
    colours.put("number", Theme.mix(theme.hue(5), theme.text, 0.3));
    return colours.entrySet().stream()
        .map(colour -> "-color-" + colour.getKey() + ":" + Theme.css(colour.getValue()) + ";")
        .collect(joining("", ".root{", "}"));
  }
}
