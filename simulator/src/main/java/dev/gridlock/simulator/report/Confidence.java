package dev.gridlock.simulator.report;

import dev.gridlock.simulator.Words;

/// How firmly the evidence supports a finding, firmest first.
public enum Confidence {
  PROVEN,
  LIKELY,
  SUSPECTED;

  @Override
  public String toString() {
    return Words.label(this);
  }
}
