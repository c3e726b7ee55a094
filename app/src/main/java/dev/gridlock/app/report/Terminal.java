package dev.gridlock.app.report;

import dev.gridlock.simulator.Credentials;
import dev.gridlock.simulator.report.Verdict;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.List;

/// A stream of text for people. Whatever a file or a name contains stays text: control characters
/// and credentials never reach the terminal.
public final class Terminal {
  public static final int WIDTH = 100;

  /// How a piece of text stands out where there is colour.
  public enum Style {
    PLAIN(""),
    BOLD("1"),
    DIM("2"),
    BAD("1;31"),
    GOOD("1;32"),
    DOUBTFUL("1;33"),
    MARGIN("1;34");

    private final String code;

    Style(String code) {
      this.code = code;
    }

    public static Style of(Verdict verdict) {
      return switch (verdict) {
        case HEALTHY -> GOOD;
        case HANG, FAILURE -> BAD;
        case INCONCLUSIVE -> DOUBTFUL;
      };
    }
  }

  private final PrintWriter out;
  private final boolean colours;

  public Terminal(PrintWriter out, boolean colours) {
    this.out = out;
    this.colours = colours;
  }

  public PrintWriter writer() {
    return out;
  }

  public Terminal print(Style style, String text) {
    boolean styled = colours && style != Style.PLAIN;
    out.print(
        styled ? "\u001B[" + style.code + "m" + harmless(text) + "\u001B[0m" : harmless(text));
    return this;
  }

  public Terminal print(String text) {
    return print(Style.PLAIN, text);
  }

  public Terminal line(String text) {
    print(text).out.print('\n');
    return this;
  }

  /// Prints `lead`, then the text wrapped, with further lines indented by `indent`.
  public Terminal paragraph(Style leadStyle, String lead, Style style, String whole, int indent) {
    String text = Credentials.masked(whole);
    print(leadStyle, lead);
    int column = lead.length();
    int start = 0;
    while (text.length() - start > WIDTH - column) {
      int end = breakBefore(text, start, start + WIDTH - column);
      if (end < 0) {
        break;
      }
      print(style, text.substring(start, end)).line("").print(" ".repeat(indent));
      column = indent;
      start = end + 1;
    }
    return print(style, text.substring(start)).line("");
  }

  public Terminal paragraph(String text) {
    return paragraph(Style.PLAIN, "", Style.PLAIN, text, 0);
  }

  /// The last space up to `limit`, or else the first after it. What is in backticks stays whole.
  private static int breakBefore(String text, int start, int limit) {
    int space = -1;
    boolean quoted = false;
    for (int i = start; i < text.length() && (i <= limit || space < 0); i++) {
      quoted ^= text.charAt(i) == '`';
      space = text.charAt(i) == ' ' && !quoted ? i : space;
    }
    return space;
  }

  /// Rows of cells, each column as wide as its widest cell. The first row is the heading.
  public void table(List<List<String>> rows) {
    int[] widths = new int[rows.getFirst().size()];
    rows.forEach(
        row -> Arrays.setAll(widths, column -> Math.max(widths[column], row.get(column).length())));
    for (int index = 0; index < rows.size(); index++) {
      StringBuilder line = new StringBuilder();
      for (int column = 0; column < widths.length; column++) {
        line.append(padded(rows.get(index).get(column), widths[column] + 2));
      }
      print(index == 0 ? Style.BOLD : Style.PLAIN, line.toString().stripTrailing()).line("");
    }
  }

  static String padded(String text, int width) {
    return text + " ".repeat(Math.max(0, width - text.length()));
  }

  private static String harmless(String text) {
    char[] characters = Credentials.masked(text).toCharArray();
    for (int i = 0; i < characters.length; i++) {
      if (Character.isISOControl(characters[i])
          || Character.getType(characters[i]) == Character.FORMAT) {
        characters[i] = Character.isWhitespace(characters[i]) ? ' ' : '?';
      }
    }
    return new String(characters);
  }
}
