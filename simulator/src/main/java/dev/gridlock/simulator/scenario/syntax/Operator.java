package dev.gridlock.simulator.scenario.syntax;

import org.jspecify.annotations.Nullable;

/// An operator with two operands. One of a higher level binds tighter.
public enum Operator {
  EQUAL("==", 0),
  UNEQUAL("!=", 0),
  LESS("<", 0),
  AT_MOST("<=", 0),
  GREATER(">", 0),
  AT_LEAST(">=", 0),
  IN("in", 0),
  OR("|", 1),
  XOR("^", 2),
  AND("&", 3),
  SHIFT_LEFT("<<", 4),
  SHIFT_RIGHT(">>", 4),
  ADD("+", 5),
  SUBTRACT("-", 5),
  MULTIPLY("*", 6),
  DIVIDE("//", 6),
  MODULO("%", 6),
  POWER("**", 7),
  INDEX("[]", 8);

  private final String symbol;
  final int level;

  Operator(String symbol, int level) {
    this.symbol = symbol;
    this.level = level;
  }

  public boolean compares() {
    return level == 0;
  }

  static @Nullable Operator of(String symbol) {
    for (Operator operator : values()) {
      if (operator.symbol.equals(symbol)) {
        return operator;
      }
    }
    return null;
  }

  @Override
  public String toString() {
    return symbol;
  }
}
