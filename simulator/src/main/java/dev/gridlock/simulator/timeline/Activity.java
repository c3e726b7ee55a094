package dev.gridlock.simulator.timeline;

/// Something that a GPU or its host spent time on.
///
/// @param name of the kernel or the span; for [Type#UNRECORDED], of the span that follows
public record Activity(Type type, String name) {
  /// What the profiler shows of it.
  public enum Type {
    KERNEL,
    OPERATOR,
    /// A range that the program named, a Python function, or a call of CUDA.
    RANGE,
    DATA_LOADER,
    GARBAGE_COLLECTION,
    /// Host code that left no span, before the first span of a step.
    STEP_START,
    /// Host code that left no span.
    UNRECORDED
  }

  /// How long an activity took in all, and how often it ran.
  public record Total(long nanos, int count) {
    public static final Total NONE = new Total(0, 0);

    public Total plus(Total other) {
      return new Total(nanos + other.nanos, count + other.count);
    }
  }
}
