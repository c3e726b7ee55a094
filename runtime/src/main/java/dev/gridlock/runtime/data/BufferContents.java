package dev.gridlock.runtime.data;

import dev.gridlock.simulator.trace.DataType;
import java.lang.foreign.MemorySegment;
import java.util.Iterator;
import java.util.List;

/// What a whole buffer should hold, produced from start to end, a window at a time.
final class BufferContents {
  interface Numbers {
    int at(Segment.Label label, int index);
  }

  private final DataType type;
  private final Iterator<Segment> segments;
  private final Numbers numbers;
  private byte[] period = {};
  private int phase;
  private long leftInSegment;

  BufferContents(DataType type, List<Segment> segments, Numbers numbers) {
    this.type = type;
    this.segments = segments.iterator();
    this.numbers = numbers;
  }

  /// Fills the window with the next bytes.
  void next(StagingWindow window) {
    int length = window.length();
    for (int at = 0; at < length; ) {
      while (leftInSegment == 0) {
        begin(segments.next());
      }
      int run = (int) Math.min(leftInSegment, Math.min(length - at, period.length - phase));
      System.arraycopy(period, phase, window.bytes(), at, run);
      at += run;
      leftInSegment -= run;
      phase = (phase + run) % period.length;
    }
  }

  private void begin(Segment segment) {
    int elements = (int) Math.min(segment.count(), TestPattern.PERIOD);
    period = new byte[elements * type.bytes()];
    MemorySegment memory = MemorySegment.ofArray(period);
    for (int index = 0; index < elements; index++) {
      Elements.set(type, memory, index, numbers.at(segment.label(), index));
    }
    phase = 0;
    leftInSegment = segment.count() * type.bytes();
  }
}
