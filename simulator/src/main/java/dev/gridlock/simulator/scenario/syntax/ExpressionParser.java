package dev.gridlock.simulator.scenario.syntax;

import dev.gridlock.simulator.trace.Location;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Parses expressions, with Python's precedence.
final class ExpressionParser {
  private final Tokens tokens;

  ExpressionParser(Tokens tokens) {
    this.tokens = tokens;
  }

  /// An expression, or several with commas, which make a list.
  Expression list() {
    return commaSeparated(this::expression);
  }

  /// What a `for` assigns to.
  Expression targets() {
    return commaSeparated(this::postfix);
  }

  private Expression commaSeparated(Supplier<Expression> item) {
    List<Expression> items = new ArrayList<>();
    do {
      items.add(item.get());
    } while (tokens.accept(","));
    return items.size() == 1
        ? items.getFirst()
        : new Expression.ListOf(items, from(items.getFirst()));
  }

  Expression expression() {
    int depth = tokens.descend();
    Expression value = logical(false);
    if (tokens.accept("if")) {
      Expression condition = logical(false);
      tokens.expect("else");
      Expression otherwise = expression();
      value = new Expression.Conditional(condition, value, otherwise, from(value));
    }
    tokens.ascend(depth);
    return value;
  }

  private Expression logical(boolean and) {
    Expression left = and ? negation() : logical(true);
    if (!tokens.accept(and ? "and" : "or")) {
      return left;
    }
    int depth = tokens.descend();
    Expression right = logical(and);
    tokens.ascend(depth);
    return new Expression.Logical(and, left, right, from(left));
  }

  private Expression negation() {
    Location start = tokens.peek().at();
    if (!tokens.accept("not")) {
      return comparison(binary(1));
    }
    int depth = tokens.descend();
    Expression operand = negation();
    tokens.ascend(depth);
    return new Expression.Not(operand, start.through(tokens.last()));
  }

  private Expression comparison(Expression left) {
    boolean negated = tokens.peek().is("not") && tokens.peek(1).is("in") && tokens.accept("not");
    Operator operator = operator();
    if (tokens.accept("is")) {
      operator = tokens.accept("not") ? Operator.UNEQUAL : Operator.EQUAL;
    } else if (operator != null && operator.level == 0) {
      tokens.take();
    } else {
      return left;
    }
    Expression right = binary(1);
    Expression test = new Expression.Binary(operator, left, right, from(left));
    if (negated) {
      test = new Expression.Not(test, test.at());
    }
    Operator further = operator();
    if (further == null) {
      return test;
    }
    if (right instanceof Expression.Call) {
      // It would be evaluated twice, and so might communicate twice.
      throw new CompileException(
          right.at(),
          "a call cannot stand in the middle of a chain of comparisons",
          "assign its result to a name first");
    }
    int depth = tokens.descend();
    Expression rest = comparison(right);
    tokens.ascend(depth);
    return new Expression.Logical(true, test, rest, from(left));
  }

  private Expression binary(int level) {
    int depth = tokens.descend();
    Expression left = signed();
    for (Operator operator = operator();
        operator != null && operator.level >= level;
        operator = operator()) {
      tokens.take();
      tokens.descend();
      Expression right = binary(operator == Operator.POWER ? operator.level : operator.level + 1);
      left = new Expression.Binary(operator, left, right, from(left));
    }
    tokens.ascend(depth);
    return left;
  }

  private @Nullable Operator operator() {
    return tokens.peek().kind() == Token.Kind.SYMBOL ? Operator.of(tokens.peek().text()) : null;
  }

  private Expression signed() {
    Token sign = tokens.peek();
    if (!tokens.accept("-") && !tokens.accept("+")) {
      return postfix();
    }
    Expression zero = new Expression.Literal(0L, sign.at());
    Expression operand = binary(Operator.POWER.level);
    return new Expression.Binary(
        sign.is("-") ? Operator.SUBTRACT : Operator.ADD, zero, operand, from(zero));
  }

  private Expression postfix() {
    int depth = tokens.descend();
    Expression value = atom();
    for (; ; tokens.descend()) {
      if (tokens.accept(".")) {
        Token name = tokens.name();
        value =
            tokens.accept("(")
                ? new Expression.Call(value, name, arguments(), from(value))
                : new Expression.Attribute(value, name, from(value));
      } else if (tokens.accept("[")) {
        Expression index = expression();
        tokens.expect("]");
        value = new Expression.Binary(Operator.INDEX, value, index, from(value));
      } else {
        tokens.ascend(depth);
        return value;
      }
    }
  }

  private List<Expression.Argument> arguments() {
    List<Expression.Argument> arguments = new ArrayList<>();
    while (!tokens.accept(")")) {
      Token keyword = tokens.peek(1).is("=") ? tokens.name() : null;
      if (keyword != null) {
        tokens.take();
      }
      Expression value = expression();
      arguments.add(
          new Expression.Argument(keyword, tokens.peek().is("for") ? comprehension(value) : value));
      separator(")");
    }
    return arguments;
  }

  private void separator(String closing) {
    if (!tokens.accept(",") && !tokens.peek().is(closing)) {
      throw tokens.expected("`,` or `" + closing + "`");
    }
  }

  private Expression atom() {
    Token token = tokens.peek();
    if (tokens.accept(Token.Kind.NAME)) {
      return tokens.accept("(")
          ? new Expression.Call(null, token, arguments(), token.at().through(tokens.last()))
          : new Expression.Name(token.text(), token.at());
    }
    if (tokens.accept("(") || tokens.accept("[")) {
      return bracketed(token);
    }
    Object value;
    if (token.kind() == Token.Kind.NUMBER) {
      value = number(token);
    } else if (token.kind() == Token.Kind.STRING) {
      value = token.text();
    } else if (token.is("True") || token.is("False")) {
      value = token.is("True");
    } else if (token.is("None")) {
      value = Constant.NONE;
    } else {
      throw tokens.expected("a value");
    }
    return new Expression.Literal(value, tokens.take().at());
  }

  private Expression bracketed(Token opening) {
    String closing = opening.is("(") ? ")" : "]";
    List<Expression> items = new ArrayList<>();
    while (!tokens.accept(closing)) {
      Expression item = expression();
      if (items.isEmpty() && tokens.peek().is("for")) {
        Expression comprehension = comprehension(item);
        tokens.expect(closing);
        return comprehension;
      }
      if (items.isEmpty() && opening.is("(") && tokens.accept(")")) {
        return item;
      }
      items.add(item);
      separator(closing);
    }
    return new Expression.ListOf(items, opening.at().through(tokens.last()));
  }

  private Expression comprehension(Expression item) {
    tokens.expect("for");
    Expression target = targets();
    tokens.expect("in");
    Expression source = logical(false);
    Expression filter = tokens.accept("if") ? logical(false) : null;
    return new Expression.Comprehension(item, target, source, filter, from(item));
  }

  private static long number(Token token) {
    String digits = token.text().replace("_", "").toLowerCase(Locale.ROOT);
    try {
      return digits.startsWith("0x")
          ? Long.parseLong(digits.substring(2), 16)
          : Long.parseLong(digits);
    } catch (NumberFormatException _) {
      throw new CompileException(
          token.at(),
          "`" + token.text() + "` is not a whole number of at most 64 bits",
          "scenarios have no fractions; write powers as `10 ** 6`");
    }
  }

  /// From the start of `first` to the last token taken.
  private Location from(Expression first) {
    return first.at().through(tokens.last());
  }
}
