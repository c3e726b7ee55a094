package dev.gridlock.diagnostics.evidence;

import dev.gridlock.simulator.trace.IntColumn;
import dev.gridlock.simulator.trace.InternTable;
import dev.gridlock.simulator.trace.Signature;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;

/// The collectives, sends and receives that one process logged, in columns.
public final class LoggedCalls {
  private static final int STREAM_BITS = 8;
  private static final int MAX_STREAM = (1 << STREAM_BITS) - 1;

  private final InternTable<Signature> signatureTable;
  private final Long2IntOpenHashMap streamNumbers = new Long2IntOpenHashMap(2);
  private final IntColumn places = new IntColumn();
  private final IntColumn signatures = new IntColumn();
  private final IntColumn launches = new IntColumn();
  private final IntColumn lines = new IntColumn();
  private long lastStream;
  private int lane;
  private int size;

  LoggedCalls(InternTable<Signature> signatureTable) {
    this.signatureTable = signatureTable;
  }

  /// Appends a call, with the number of its signature. A send or receive has its peer as the root.
  public void add(LoggedCommunicator handle, long stream, int signature, int launch, int line) {
    if (size == 0 || stream != lastStream) {
      streamNumbers.putIfAbsent(stream, streamNumbers.size() & MAX_STREAM);
      lane = streamNumbers.get(stream);
      lastStream = stream;
    }
    places.set(size, handle.number << STREAM_BITS | lane);
    signatures.set(size, signature);
    launches.set(size, launch);
    lines.set(size++, line);
  }

  public int size() {
    return size;
  }

  /// The number of the call's [LoggedCommunicator].
  public int handle(int call) {
    return places.get(call) >>> STREAM_BITS;
  }

  /// Streams count from 0 in the order of their first use.
  public int stream(int call) {
    return places.get(call) & MAX_STREAM;
  }

  public int signatureNumber(int call) {
    return signatures.get(call);
  }

  public Signature signature(int call) {
    return signatureTable.get(signatures.get(call));
  }

  /// NCCL's `opCount`, which grouped calls share and which may never advance.
  public int launch(int call) {
    return launches.get(call);
  }

  public int line(int call) {
    return lines.get(call);
  }
}
