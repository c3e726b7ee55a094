package dev.gridlock.runtime.host;

import dev.gridlock.runtime.data.Buffer;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;

/// A buffer on the Java heap.
public final class HostBuffer implements Buffer {
  private final Runnable release;
  private MemorySegment segment;

  HostBuffer(MemorySegment segment, Runnable release) {
    this.segment = segment;
    this.release = release;
  }

  public MemorySegment segment() {
    return segment;
  }

  @Override
  public void write(long offset, byte[] from, int length) {
    MemorySegment.copy(from, 0, segment, ValueLayout.JAVA_BYTE, offset, length);
  }

  @Override
  public void read(long offset, byte[] to, int length) {
    MemorySegment.copy(segment, ValueLayout.JAVA_BYTE, offset, to, 0, length);
  }

  @Override
  public void close() {
    // Drop the array now: its call may stay reachable, and the memory is already counted as free.
    segment = MemorySegment.NULL;
    release.run();
  }
}
