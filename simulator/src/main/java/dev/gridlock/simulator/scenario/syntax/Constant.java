package dev.gridlock.simulator.scenario.syntax;

/// The values that are neither numbers, booleans, strings, lists nor the engine's own objects.
public enum Constant {
  NONE("None"),
  /// The source of a receive from anyone.
  ANY("ANY"),
  /// The result of a call that was only planned. Nothing can be decided from it.
  UNKNOWN("unknown");

  private final String label;

  Constant(String label) {
    this.label = label;
  }

  @Override
  public String toString() {
    return label;
  }
}
