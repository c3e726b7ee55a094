package dev.gridlock.simulator.ordering;

import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.IntColumn;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.SignalLine;
import dev.gridlock.simulator.trace.Trace;
import it.unimi.dsi.fastutil.ints.Int2ObjectArrayMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/// Which signals a wait has seen when it ends, in whatever order the threads ran.
///
/// A wait for the count n has seen the first n signals. Where several threads raise one count with
/// no grid barrier or kernel boundary between them, any of them may come first, so a thread's
/// signal is certain only if the other threads could not make up the count without it. Only those
/// of their signals count that [BackPressure] does not hold back.
final class SeenSignals {
  /// The signals on one line between two points at which all threads of the sender meet.
  static final class SignalBatch {
    final SignalLine line;
    private final int firstCount;
    private final Int2ObjectArrayMap<IntArrayList> byThread = new Int2ObjectArrayMap<>(1);
    private int size;

    private SignalBatch(SignalLine line, int firstCount) {
      this.line = line;
      this.firstCount = firstCount;
    }
  }

  private record Stretch(SignalLine line, int launch, int gridBarriers) {}

  private final Calls calls;
  private final Map<SignalLine, IntArrayList> signals = new HashMap<>();
  private final SignalBatch[] batches;
  private final IntColumn endingSignals = new IntColumn();
  private final Int2ObjectOpenHashMap<IntArrayList> certain = new Int2ObjectOpenHashMap<>();
  private final BitSet uncertain = new BitSet();

  SeenSignals(Trace trace, Threads threads) {
    calls = trace.calls();
    batches = new SignalBatch[calls.size()];
    Map<Stretch, SignalBatch> stretches = new HashMap<>();
    Long2IntOpenHashMap gridBarriers = new Long2IntOpenHashMap();
    for (int call = 0; call < calls.size(); call++) {
      long thread = (long) threads.launch(call) << 32 | threads.of(call);
      if (calls.operation(call) == Operation.GRID_BARRIER) {
        gridBarriers.addTo(thread, 1);
      } else if (calls.operation(call) == Operation.SIGNAL) {
        SignalLine line = SignalLine.of(calls, call);
        int count = calls.sequence(call);
        SignalBatch batch =
            stretches.computeIfAbsent(
                new Stretch(
                    line,
                    threads.launch(call),
                    threads.isInKernel(call) ? gridBarriers.get(thread) : -1),
                _ -> new SignalBatch(line, count));
        batch.byThread.computeIfAbsent(threads.of(call), _ -> new IntArrayList(1)).add(call);
        batch.size++;
        batches[call] = batch;
        signals.computeIfAbsent(line, _ -> new IntArrayList(1)).add(call);
      }
    }
    // Signals stand in the trace in the order of their counts, which is the order to settle them
    // in.
    Map<SignalLine, TreeSet<Integer>> contested = new HashMap<>();
    for (int call = 0; call < calls.size(); call++) {
      int signal = findEndingSignal(call);
      endingSignals.set(call, signal + 1);
      if (signal != Calls.NONE && batch(signal).byThread.size() > 1 && spare(signal) > 0) {
        contested.computeIfAbsent(batch(signal).line, _ -> new TreeSet<>()).add(signal);
      }
    }
    contested.forEach(
        (line, awaited) -> {
          BackPressure pressure = new BackPressure(trace, threads, line, this::start);
          awaited.forEach(signal -> settle(signal, pressure));
        });
  }

  /// The signal that reached the count of a completed wait, or [Calls#NONE].
  private int findEndingSignal(int call) {
    if (calls.operation(call) != Operation.WAIT_SIGNAL
        || calls.state(call) != CallState.COMPLETED) {
      return Calls.NONE;
    }
    IntArrayList sent = signals.get(SignalLine.of(calls, call));
    int position = sent == null ? -1 : calls.sequence(call) - calls.sequence(sent.getInt(0));
    return sent != null && position >= 0 && position < sent.size()
        ? sent.getInt(position)
        : Calls.NONE;
  }

  /// A line without signals holds nobody back here: its waits pass at once, or are a hang.
  private int start(SignalLine line) {
    IntArrayList sent = signals.get(line);
    return sent == null ? Integer.MAX_VALUE : calls.sequence(sent.getInt(0)) - 1;
  }

  /// Works out which signals the count of this one is certain to include.
  private void settle(int signal, BackPressure pressure) {
    pressure.playBelow(calls.sequence(signal));
    SignalBatch batch = batch(signal);
    int possible = batch.byThread.values().stream().mapToInt(pressure::made).sum();
    int spare = spare(signal) - (batch.size - possible);
    IntArrayList seen = new IntArrayList();
    for (IntArrayList sent : batch.byThread.values()) {
      if (pressure.made(sent) > spare) {
        seen.add(sent.getInt(pressure.made(sent) - spare - 1));
      }
    }
    certain.put(signal, seen);
    if (spare > 0) {
      uncertain.set(batch.line.to());
    }
  }

  SignalBatch batch(int signal) {
    return batches[signal];
  }

  /// The volley that ends the wait; it has seen all earlier ones. Null if the count started high
  /// enough.
  @Nullable SignalBatch ending(int wait) {
    int signal = endingSignals.get(wait) - 1;
    return signal == Calls.NONE ? null : batch(signal);
  }

  /// For each thread of that volley, the last signal that the wait has certainly seen.
  void forEachSeen(int wait, IntConsumer signal) {
    int ending = endingSignals.get(wait) - 1;
    if (certain.containsKey(ending)) {
      certain.get(ending).forEach(signal);
    } else if (ending != Calls.NONE) {
      for (IntArrayList sent : batch(ending).byThread.values()) {
        signal.accept(sent.getInt(sent.size() - spare(ending) - 1));
      }
    }
  }

  /// How many signals of its volley come after this one.
  private int spare(int signal) {
    return batch(signal).firstCount + batch(signal).size - 1 - calls.sequence(signal);
  }

  /// Whether the rank has a wait that takes only some of several threads' signals.
  boolean isUncertain(int rank) {
    return uncertain.get(rank);
  }

  boolean signals(int from, int to) {
    return signals.keySet().stream().anyMatch(line -> line.from() == from && line.to() == to);
  }
}
