package dev.gridlock.diagnostics.input;

import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.CancellationException;

/// Tells a listener how many bytes pass, and stops when the thread is interrupted. Closing it
/// leaves the underlying stream open, so that an archive can go on to its next member.
final class CountingStream extends InputStream {
  interface Listener {
    void passed(long bytes) throws IOException;
  }

  private final InputStream source;
  private final Listener listener;

  CountingStream(InputStream source, Listener listener) {
    this.source = source;
    this.listener = listener;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 1 ? -1 : one[0] & 0xff;
  }

  @Override
  public int read(byte[] buffer, int offset, int length) throws IOException {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancellationException();
    }
    int count = source.read(buffer, offset, length);
    if (count > 0) {
      listener.passed(count);
    }
    return count;
  }
}
