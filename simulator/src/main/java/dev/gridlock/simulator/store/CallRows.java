package dev.gridlock.simulator.store;

import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Location;
import java.util.Arrays;
import java.util.List;

/// A call as a row of numbers, in the documented order. Zeros at the end are left out.
final class CallRows {
  static final int WIDTH = 14;
  private static final List<CallState> STATES =
      List.of(CallState.PENDING, CallState.COMPLETED, CallState.PLANNED);
  private static final int FUSED = 1;
  private static final int AWAITED = 2;
  private static final int WILDCARD = 4;
  private static final int MODE_SHIFT = 3;

  private CallRows() {}

  static long[] row(Calls calls, int call) {
    Location record = calls.record(call);
    long[] row = {
      calls.rank(call),
      calls.communicator(call),
      calls.signatureNumber(call),
      calls.lane(call),
      STATES.indexOf(calls.state(call)),
      calls.siteNumber(call),
      calls.peer(call),
      calls.start(call),
      calls.end(call),
      calls.path(call),
      (calls.isFused(call) ? FUSED : 0)
          | (calls.isAwaited(call) ? AWAITED : 0)
          | (calls.isWildcard(call) ? WILDCARD : 0)
          | calls.modes(call) << MODE_SHIFT,
      calls.sequence(call),
      calls.fileNumber(call) + 1L,
      record == null ? 0 : record.line()
    };
    int width = WIDTH;
    while (width > 0 && row[width - 1] == 0) {
      width--;
    }
    return Arrays.copyOf(row, width);
  }

  static void add(long[] row, Calls calls, StoredJob job) {
    int ranks = job.hostOfRank().length;
    int call =
        calls.add(
            within(row[0], 0, ranks),
            within(row[1], Communicator.NONE, job.communicators().size()),
            within(row[2], 0, job.signatures().size()),
            within(row[3], 0, 1 << 24));
    calls.complete(call, row[8]);
    calls.setState(call, STATES.get(within(row[4], 0, STATES.size())));
    calls.setSite(call, within(row[5], Calls.NONE, job.sites().size()));
    calls.setPeer(call, within(row[6], Calls.ANY_SOURCE, ranks));
    calls.setStart(call, row[7]);
    calls.setPath(call, within(row[9], 0, job.decisions().size() + 1));
    if ((row[10] & FUSED) != 0) {
      calls.setFused(call);
    }
    if ((row[10] & WILDCARD) != 0) {
      calls.setWildcard(call);
    }
    if ((row[10] & AWAITED) != 0) {
      calls.setAwaited(call);
    }
    calls.setModes(call, (int) (row[10] >> MODE_SHIFT));
    calls.setSequence(call, within(row[11], 0, Integer.MAX_VALUE));
    calls.setRecord(
        call,
        within(row[12] - 1, Calls.NONE, job.files().size()),
        within(row[13], 0, Integer.MAX_VALUE));
  }

  static int within(long value, int least, int end) {
    if (value < least || value >= end) {
      throw new IllegalArgumentException(value + " is out of range");
    }
    return (int) value;
  }
}
