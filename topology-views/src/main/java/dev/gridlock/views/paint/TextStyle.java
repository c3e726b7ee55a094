package dev.gridlock.views.paint;

import java.util.ArrayList;
import java.util.List;

/// A typeface at a size. Widths are estimated, so that a layout needs no font and is the same on
/// every surface.
public record TextStyle(Face face, double size) {
  public static final TextStyle SMALL = new TextStyle(Face.PLAIN, 11);
  public static final TextStyle BODY = new TextStyle(Face.PLAIN, 12);
  public static final TextStyle STRONG = new TextStyle(Face.STRONG, 12);
  public static final TextStyle TITLE = new TextStyle(Face.STRONG, 14);
  public static final TextStyle CODE = new TextStyle(Face.CODE, 11);

  /// The three faces in use.
  public enum Face {
    PLAIN,
    STRONG,
    CODE
  }

  public double width(String text) {
    double ems = 0;
    for (int at = 0; at < text.length(); at++) {
      ems += ems(text.charAt(at));
    }
    return ems * size;
  }

  /// The text, or as much of it as fits with an ellipsis.
  public String fit(String text, double room) {
    if (width(text) <= room) {
      return text;
    }
    double left = room / size - ems('…');
    int end = 0;
    while (end < text.length() && left >= ems(text.charAt(end))) {
      left -= ems(text.charAt(end++));
    }
    return end < 2 ? "" : text.substring(0, end).stripTrailing() + "…";
  }

  /// The text in lines no wider than `room`, broken between words.
  public List<String> wrap(String text, double room) {
    List<String> lines = new ArrayList<>();
    String line = "";
    for (String word : text.split(" ", -1)) {
      if (!line.isEmpty() && width(line + " " + word) > room) {
        lines.add(fit(line, room));
        line = "";
      }
      line = line.isEmpty() ? word : line + " " + word;
    }
    lines.add(fit(line, room));
    return lines;
  }

  /// Where the baseline lies for text that is centred on `y`.
  public double baseline(double y) {
    return Math.rint(y + 0.36 * size);
  }

  private double ems(char c) {
    if (face == Face.CODE) {
      return c < 0x2E80 ? 0.6 : 1;
    }
    double plain =
        switch (c) {
          case 'i', 'j', 'l', 'I', '.', ',', ':', ';', '\'', '!', '|', ' ', '·' -> 0.28;
          case 'f', 'r', 't', '(', ')', '/' -> 0.38;
          case '1', '-', '_' -> 0.46;
          case 'm', 'w', 'M', 'W', '…', '@', '%' -> 0.9;
          default -> c >= 0x2000 ? 1 : Character.isUpperCase(c) ? 0.7 : c <= '9' ? 0.63 : 0.59;
        };
    return face == Face.STRONG ? plain * 1.04 : plain;
  }
}
