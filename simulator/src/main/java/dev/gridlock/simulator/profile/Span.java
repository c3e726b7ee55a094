package dev.gridlock.simulator.profile;

/// A stretch of one rank's time, in nanoseconds on the aligned clock.
public record Span(int rank, Use use, long start, long end) {
  /// What the time goes to.
  public enum Use {
    COMPUTE("compute"),
    TRANSFER("transfer"),
    WAITING("waiting for a peer"),
    /// The GPU has nothing to run: its host is at work.
    IDLE("GPU idle");

    private final String label;

    Use(String label) {
      this.label = label;
    }

    @Override
    public String toString() {
      return label;
    }
  }
}
