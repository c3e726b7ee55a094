package dev.gridlock.simulator.scenario.code;

import dev.gridlock.simulator.scenario.syntax.Constant;

/// Where an instruction finds or puts a value.
///
/// @param name the variable's name, or empty for an intermediate value
/// @param constant the value itself, for [Place#CONSTANT]
public record Operand(Place place, int slot, String name, Object constant) {
  public static final Operand NONE = constant(Constant.NONE);

  /// The top level's variables are the globals, and stand at the bottom of a rank's stack.
  public enum Place {
    LOCAL,
    GLOBAL,
    PARAMETER,
    PREDEFINED,
    CONSTANT
  }

  static Operand constant(Object value) {
    return new Operand(Place.CONSTANT, 0, "", value);
  }

  static Operand at(Place place, int slot, String name) {
    return new Operand(place, slot, name, Constant.NONE);
  }
}
