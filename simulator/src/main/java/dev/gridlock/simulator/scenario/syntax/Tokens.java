package dev.gridlock.simulator.scenario.syntax;

import dev.gridlock.simulator.trace.Location;
import java.util.List;

/// The parsers' place in the tokens.
final class Tokens {
  /// Keeps every recursive walk of the tree well within a thread's stack.
  private static final int MAX_DEPTH = 200;

  private final List<Token> tokens;
  private int next;
  private int depth;
  private Token last;

  Tokens(List<Token> tokens) {
    this.tokens = tokens;
    this.last = tokens.getFirst();
  }

  Token peek() {
    return peek(0);
  }

  Token peek(int ahead) {
    return tokens.get(Math.min(next + ahead, tokens.size() - 1));
  }

  Token take() {
    Token token = peek();
    next++;
    if (token.kind() != Token.Kind.DEDENT) {
      last = token;
    }
    return token;
  }

  /// Where the last token of the text taken so far stands.
  Location last() {
    return last.at();
  }

  boolean accept(String symbol) {
    boolean found = peek().is(symbol);
    if (found) {
      take();
    }
    return found;
  }

  boolean accept(Token.Kind kind) {
    boolean found = peek().kind() == kind;
    if (found) {
      take();
    }
    return found;
  }

  void expect(String symbol) {
    if (!accept(symbol)) {
      throw expected("`" + symbol + "`");
    }
  }

  Token name() {
    if (peek().kind() != Token.Kind.NAME) {
      throw expected("a name");
    }
    return take();
  }

  CompileException expected(String what) {
    String help =
        peek().is("=")
            ? "to compare, write `==`"
            : last.text().equals("f") && peek().kind() == Token.Kind.STRING
                ? "there are no f-strings; join text with + and str(...)"
                : peek().is(":") && what.equals("`]`")
                    ? "there are no slices; use a comprehension"
                    : "";
    return new CompileException(
        peek().at(), "expected " + what + ", but found " + peek().described(), help);
  }

  /// Goes one level deeper in the tree, and returns the depth to [#ascend] to.
  int descend() {
    if (depth == MAX_DEPTH) {
      throw new CompileException(
          peek().at(), "this is nested or chained more than " + MAX_DEPTH + " deep");
    }
    return depth++;
  }

  void ascend(int outer) {
    depth = outer;
  }
}
