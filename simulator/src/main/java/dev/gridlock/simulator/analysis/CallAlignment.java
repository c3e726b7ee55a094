package dev.gridlock.simulator.analysis;

import dev.gridlock.simulator.report.CallDiff;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.InternTable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.commons.text.diff.CommandVisitor;
import org.apache.commons.text.diff.StringsComparator;

/// Lines up two sequences of calls as a diff does lines.
public final class CallAlignment {
  /// How many equal calls are kept before the first difference.
  private static final int CONTEXT = 8;

  /// How many calls of each side are compared from the first difference on.
  private static final int WINDOW = 256;

  /// Some calls in order, and for each a key that is equal for calls that correspond.
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Side(int[] calls, IntFunction<Object> key) {}

  private CallAlignment() {}

  /// Both sides must start at the same point of the program. A loop repeats its calls, so a plain
  /// diff could put a missing round anywhere; here it stands at the first call that differs.
  public static List<CallDiff.Row> align(Side own, Side peer) {
    int shared = sharedStart(own, peer);
    List<CallDiff.Row> rows = new ArrayList<>();
    for (int at = Math.max(0, shared - CONTEXT); at < shared; at++) {
      rows.add(new CallDiff.Row(own.calls()[at], peer.calls()[at]));
    }
    InternTable<Object> keys = new InternTable<>();
    int[] next = {shared, shared};
    new StringsComparator(spelled(own, shared, keys), spelled(peer, shared, keys))
        .getScript()
        .visit(
            new CommandVisitor<>() {
              @Override
              public void visitKeepCommand(Character key) {
                rows.add(new CallDiff.Row(own.calls()[next[0]++], peer.calls()[next[1]++]));
              }

              @Override
              public void visitDeleteCommand(Character key) {
                rows.add(new CallDiff.Row(own.calls()[next[0]++], Calls.NONE));
              }

              @Override
              public void visitInsertCommand(Character key) {
                rows.add(new CallDiff.Row(Calls.NONE, peer.calls()[next[1]++]));
              }
            });
    return rows;
  }

  /// How many calls the two have in common before their first difference.
  public static int sharedStart(Side own, Side peer) {
    int shared = 0;
    while (shared < Math.min(own.calls().length, peer.calls().length)
        && own.key().apply(own.calls()[shared]).equals(peer.key().apply(peer.calls()[shared]))) {
      shared++;
    }
    return shared;
  }

  /// One letter for each call, as the library compares text.
  private static String spelled(Side side, int from, InternTable<Object> keys) {
    StringBuilder letters = new StringBuilder();
    for (int at = from; at < Math.min(side.calls().length, from + WINDOW); at++) {
      letters.append((char) keys.intern(side.key().apply(side.calls()[at])));
    }
    return letters.toString();
  }
}
