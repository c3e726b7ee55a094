package dev.gridlock.diagnostics.catalogue;

import dev.gridlock.simulator.Words;

/// What to do about a job next. Scripts read these words.
public enum Action {
  NONE,
  FIX_PROGRAM,
  FIX_SETTINGS,
  DRAIN_HOST,
  RETRY,
  /// The evidence does not say.
  INVESTIGATE;

  @Override
  public String toString() {
    return Words.label(this);
  }
}
