package dev.gridlock.simulator.scenario.code;

import dev.gridlock.simulator.scenario.syntax.Constant;

/// Where an instruction finds or puts a value.
///
/// @param name the variable's name, or empty for an intermediate value
/// @param constant the value itself, for [Storage#CONSTANT]
public record Operand(Storage storage, int slot, String name, Object constant) {
  public static final Operand NONE = constant(Constant.NONE);

  /// The top level's variables are the globals, and stand at the bottom of a rank's stack.
  public enum Storage {
    LOCAL,
    GLOBAL,
    PARAMETER,
    PREDEFINED,
    CONSTANT
  }

  static Operand constant(Object value) {
    return new Operand(Storage.CONSTANT, 0, "", value);
  }

  static Operand at(Storage storage, int slot, String name) {
    return new Operand(storage, slot, name, Constant.NONE);
  }
}
