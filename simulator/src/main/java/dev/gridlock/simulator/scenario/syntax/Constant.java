package dev.gridlock.simulator.scenario.syntax;

/// The values that are neither numbers, booleans, strings, lists nor the engine's own objects.
public enum Constant {
  NONE("None"),
  /// In place of the source or the tag of a receive that takes any.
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
