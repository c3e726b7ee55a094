package dev.gridlock.simulator.scenario.syntax;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.trace.Location;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;

/// Splits a scenario into tokens, turning indentation into blocks as Python does.
public final class Lexer {
  public static final Set<String> KEYWORDS =
      Set.of(
          "and",
          "assert",
          "break",
          "continue",
          "def",
          "elif",
          "else",
          "False",
          "for",
          "global",
          "if",
          "in",
          "is",
          "None",
          "not",
          "or",
          "pass",
          "return",
          "True",
          "while",
          "with");

  /// Longer symbols come before their prefixes.
  private static final List<String> SYMBOLS =
      List.of(
          "//= ** // << >> <= >= == != += -= *= %= |= &= ^= + - * % < > = & | ^ ( ) [ ] , : ."
              .split(" ", -1));

  private static final int TAB = 8;

  private final String file;
  private final List<String> lines;
  private final List<Token> tokens = new ArrayList<>();
  private final IntArrayList indents = new IntArrayList();
  private final Deque<Token> brackets = new ArrayDeque<>();
  private int row;
  private int column;

  private Lexer(String file, String text) {
    this.file = file;
    this.lines = Words.plain(text).lines().toList();
  }

  public static List<Token> tokens(String file, String text) {
    return new Lexer(file, text).scan();
  }

  private List<Token> scan() {
    boolean continued = false;
    for (row = 0; row < lines.size(); row++) {
      column = 0;
      skipBlanks();
      if (atLineEnd()) {
        continue;
      }
      if (brackets.isEmpty() && !continued) {
        indent();
      }
      continued = scanLine();
      if (brackets.isEmpty() && !continued) {
        tokens.add(
            new Token(
                Token.Kind.NEWLINE,
                "",
                at(line().substring(0, column).stripTrailing().length(), 1)));
      }
    }
    if (!brackets.isEmpty()) {
      throw new CompileException(
          brackets.peek().at(), "this `" + brackets.peek().text() + "` is never closed");
    }
    Location end = tokens.isEmpty() ? Location.of(file, 1) : tokens.getLast().at();
    for (int open = 1; open < indents.size(); open++) {
      tokens.add(new Token(Token.Kind.DEDENT, "", end));
    }
    tokens.add(new Token(Token.Kind.END, "", end));
    return tokens;
  }

  private void indent() {
    int width = 0;
    for (int i = 0; i < column; i++) {
      width = line().charAt(i) == '\t' ? (width / TAB + 1) * TAB : width + 1;
    }
    if (indents.isEmpty()) {
      indents.push(width);
    } else if (width > indents.topInt()) {
      indents.push(width);
      tokens.add(new Token(Token.Kind.INDENT, "", at(column, 1)));
    }
    while (width < indents.topInt()) {
      indents.popInt();
      if (indents.isEmpty() || width > indents.topInt()) {
        throw new CompileException(
            at(column, 1), "this line's indentation matches no block above it");
      }
      tokens.add(new Token(Token.Kind.DEDENT, "", at(column, 1)));
    }
  }

  /// Returns whether a backslash continues the line.
  private boolean scanLine() {
    for (; !atLineEnd(); skipBlanks()) {
      char first = line().charAt(column);
      if (first == '\\' && line().substring(column + 1).isBlank()) {
        return true;
      } else if (first == '"' || first == '\'') {
        string(first);
      } else if (Character.isLetterOrDigit(first) || first == '_') {
        word(Character.isDigit(first));
      } else {
        symbol(first);
      }
    }
    return false;
  }

  private void word(boolean number) {
    int start = column;
    while (column < line().length() && isWordPart(line().charAt(column), number)) {
      column++;
    }
    String text = line().substring(start, column);
    Token.Kind kind =
        number ? Token.Kind.NUMBER : KEYWORDS.contains(text) ? Token.Kind.SYMBOL : Token.Kind.NAME;
    tokens.add(new Token(kind, text, at(start, text.length())));
  }

  private static boolean isWordPart(char c, boolean number) {
    return Character.isLetterOrDigit(c) || c == '_' || (number && c == '.');
  }

  private void string(char quote) {
    Location opening = at(column, 1);
    String triple = String.valueOf(quote).repeat(3);
    String closing = line().startsWith(triple, column) ? triple : String.valueOf(quote);
    StringBuilder value = new StringBuilder();
    column += closing.length();
    while (!line().startsWith(closing, column)) {
      if (column < line().length()) {
        boolean escaped = line().charAt(column) == '\\' && column + 1 < line().length();
        column += escaped ? 1 : 0;
        char c = line().charAt(column++);
        value.append(escaped && c == 'n' ? '\n' : escaped && c == 't' ? '\t' : c);
      } else if (closing.equals(triple) && row + 1 < lines.size()) {
        value.append('\n');
        row++;
        column = 0;
      } else {
        throw new CompileException(opening, "this string is never closed");
      }
    }
    column += closing.length();
    tokens.add(new Token(Token.Kind.STRING, value.toString(), opening.through(at(column - 1, 1))));
  }

  private void symbol(char first) {
    for (String symbol : SYMBOLS) {
      if (line().startsWith(symbol, column)) {
        Token token = new Token(Token.Kind.SYMBOL, symbol, at(column, symbol.length()));
        if (first == '(' || first == '[') {
          brackets.push(token);
        } else if (first == ')' || first == ']') {
          brackets.poll();
        }
        tokens.add(token);
        column += symbol.length();
        return;
      }
    }
    String help =
        switch (first) {
          case '/' -> "scenarios have whole numbers only; divide with `//`";
          case '“', '”', '‘', '’' -> "use straight quotes";
          case '{', '}' -> "scenarios have lists but no dictionaries, and blocks are indented";
          case ';' -> "write one statement on each line";
          case '!' -> "write `not`";
          default -> "";
        };
    throw new CompileException(at(column, 1), "unexpected character `" + first + "`", help);
  }

  private void skipBlanks() {
    while (column < line().length() && Character.isWhitespace(line().charAt(column))) {
      column++;
    }
  }

  private boolean atLineEnd() {
    return column == line().length() || line().charAt(column) == '#';
  }

  private String line() {
    return lines.get(row);
  }

  private Location at(int start, int length) {
    return new Location(file, row + 1, start + 1, length, line());
  }
}
