package dev.gridlock.diagnostics.lives;

/// What one source shows of the job as a whole.
public enum Motion {
  /// Every rank came to its end.
  FINISHED,
  /// The ranks were seen to get further.
  ADVANCING,
  /// The ranks were seen to stay where they are.
  STANDING,
  UNKNOWN
}
