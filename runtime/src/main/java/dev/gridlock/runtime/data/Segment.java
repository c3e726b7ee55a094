package dev.gridlock.runtime.data;

/// A stretch of a call's input or output, in elements. It goes from inputs to outputs that have the
/// same label.
public record Segment(long offset, long count, Label label) {
  /// As a sender: the reduction over all members. As a receiver: whoever wants it.
  public static final int ALL = -1;

  /// The positions of the sender and the receiver.
  public record Label(int from, int to) {}
}
