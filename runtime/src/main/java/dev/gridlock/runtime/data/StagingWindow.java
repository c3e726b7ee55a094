package dev.gridlock.runtime.data;

/// Slides over a buffer of any size, so that little of it is in the host's memory at once.
public final class StagingWindow {
  private static final int MOST = 1 << 18;

  private final long total;
  private final byte[] bytes;
  private long offset;
  private int length;

  public StagingWindow(long total) {
    this.total = total;
    this.bytes = new byte[(int) Math.min(total, MOST)];
  }

  /// Moves to the first or the next stretch, if there is one.
  public boolean advance() throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    offset += length;
    length = (int) Math.min(bytes.length, total - offset);
    return length > 0;
  }

  public byte[] bytes() {
    return bytes;
  }

  public long offset() {
    return offset;
  }

  public int length() {
    return length;
  }
}
