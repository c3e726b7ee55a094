package dev.gridlock.runtime.data;

import java.util.Arrays;
import java.util.function.LongFunction;

/// A call with its buffers. One thread uses it at a time.
public final class Payload implements AutoCloseable {
  /// In every type, repeats of this byte make a number that no call can give.
  private static final byte POISON = (byte) 0xFE;

  private final LongFunction<? extends Buffer> memory;
  private final Buffer input;
  private Buffer output;
  private RankCall rankCall;

  /// Allocates buffers, with nothing in them yet.
  public Payload(RankCall rankCall, LongFunction<? extends Buffer> memory) {
    this.rankCall = rankCall;
    this.memory = memory;
    this.input = memory.apply(rankCall.inputBytes());
    this.output = memory.apply(rankCall.outputBytes());
  }

  public RankCall rankCall() {
    return rankCall;
  }

  public Buffer input() {
    return input;
  }

  public Buffer output() {
    return output;
  }

  /// Writes the input, and poisons the output so that a missing result is detected.
  public Payload fill() throws InterruptedException {
    TestPattern fill = new TestPattern(rankCall);
    BufferContents sent =
        new BufferContents(
            rankCall.type(),
            rankCall.inputs(),
            (label, index) -> fill.sent(rankCall.position(), label, index));
    for (StagingWindow window = new StagingWindow(rankCall.inputBytes()); window.advance(); ) {
      sent.next(window);
      input.write(window.offset(), window.bytes(), window.length());
    }
    poison();
    return this;
  }

  /// Makes room for what the other members turn out to send.
  public void settle(RankCall settled) throws InterruptedException {
    if (!settled.equals(rankCall)) {
      rankCall = settled;
      output.close();
      output = memory.apply(rankCall.outputBytes());
      poison();
    }
  }

  private void poison() throws InterruptedException {
    for (StagingWindow window = new StagingWindow(rankCall.outputBytes()); window.advance(); ) {
      Arrays.fill(window.bytes(), POISON);
      output.write(window.offset(), window.bytes(), window.length());
    }
  }

  /// Compares the output with independently computed values.
  public DataCheck check() throws InterruptedException {
    BufferContents due =
        new BufferContents(
            rankCall.type(), rankCall.outputs(), new TestPattern(rankCall)::expected);
    StagingWindow actual = new StagingWindow(rankCall.outputBytes());
    StagingWindow expected = new StagingWindow(rankCall.outputBytes());
    DataCheck check = DataCheck.NOTHING;
    while (actual.advance() && expected.advance()) {
      output.read(actual.offset(), actual.bytes(), actual.length());
      due.next(expected);
      check =
          check.plus(
              DataCheck.of(
                  rankCall.type(),
                  actual.offset(),
                  actual.bytes(),
                  expected.bytes(),
                  actual.length()));
    }
    return check;
  }

  @Override
  public void close() {
    input.close();
    output.close();
  }
}
