package dev.gridlock.diagnostics.evidence;

import dev.gridlock.simulator.trace.InternTable;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.simulator.trace.Signature;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// What one process wrote to one NCCL log.
public final class NcclProcess {
  private Emitter emitter;
  private final Location first;
  private final int device;
  private final List<LoggedCommunicator> handles = new ArrayList<>();
  private final Long2ObjectOpenHashMap<LoggedCommunicator> byPointer =
      new Long2ObjectOpenHashMap<>(2);
  private LoggedCalls calls;
  private int treeRank = Emitter.UNKNOWN;

  /// Takes the process's first line, and the signatures that all processes of its file share.
  public NcclProcess(
      Emitter emitter, int device, Location first, InternTable<Signature> signatures) {
    this.emitter = emitter;
    this.device = device;
    this.first = first;
    this.calls = new LoggedCalls(signatures);
  }

  public Emitter emitter() {
    return emitter;
  }

  public void rename(String host) {
    emitter = emitter.withHost(host);
  }

  public Location first() {
    return first;
  }

  public int device() {
    return handles.isEmpty() ? device : handles.getFirst().device;
  }

  /// In the order of their creation.
  public List<LoggedCommunicator> handles() {
    return handles;
  }

  public @Nullable LoggedCommunicator handle(long pointer) {
    return byPointer.get(pointer);
  }

  /// A new handle, which replaces any earlier one at this address.
  public LoggedCommunicator open(long pointer) {
    LoggedCommunicator handle = new LoggedCommunicator(handles.size());
    handles.add(handle);
    byPointer.put(pointer, handle);
    return handle;
  }

  /// The size of its largest communicator, or 0.
  public int largest() {
    return Math.max(0, handles.stream().mapToInt(handle -> handle.size).max().orElse(0));
  }

  public LoggedCalls calls() {
    return calls;
  }

  /// Frees the calls, which a trace has copied.
  public void dropCalls() {
    calls = new LoggedCalls(new InternTable<>());
  }

  /// Its rank in its first communicator, where only a `Trees` line gives that away.
  public int treeRank() {
    return treeRank;
  }

  public void setTreeRank(int rank) {
    treeRank = rank;
  }
}
