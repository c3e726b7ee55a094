package dev.gridlock.simulator.ordering;

import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.Trace;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.longs.Long2IntArrayMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectArrayMap;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/// The reads of a trace that may miss a write to the same element.
///
/// Two orders are followed side by side: the one that the program has, and the one that it would
/// have if every signal ordered memory. A read that comes after a write only in the second is stale
/// because of a weak signal. If the second orders them neither way, a handshake is missing. A read
/// that comes first in the second has nothing to miss, however weak the signals between them are.
public final class Races {
  /// The races between one put and one read of the program.
  ///
  /// @param signalled whether signals put the write first, and are only too weak
  record Kind(int writeSite, int readSite, boolean signalled) {}

  /// All races of one kind.
  final class Group {
    final Kind kind;
    final BitSet writers = new BitSet();
    final BitSet readers = new BitSet();

    /// For [Protocol#orders], if it is signalled.
    final IntArrayList pairs = new IntArrayList();

    // The example that is told: that of the lowest threads, whatever ran first.
    int write = Calls.NONE;
    int read = Calls.NONE;

    private Group(Kind kind) {
      this.kind = kind;
    }

    private void add(int newWrite, int newRead) {
      writers.set(calls.rank(newWrite));
      readers.set(calls.rank(newRead));
      if (kind.signalled) {
        pairs.add(newWrite);
        pairs.add(newRead);
      }
      if (write == Calls.NONE || Arrays.compare(order(newWrite, newRead), order(write, read)) < 0) {
        write = newWrite;
        read = newRead;
      }
    }

    private int[] order(int aWrite, int aRead) {
      return new int[] {threads.of(aWrite), threads.of(aRead), aWrite, aRead};
    }
  }

  private record Element(int buffer, int rank, int index) {}

  /// One element's accesses, by thread and place in the program. A thread's last read stands for
  /// its earlier ones.
  private record History(Long2ObjectArrayMap<IntArrayList> writes, Long2IntArrayMap reads) {}

  final Protocol protocol;

  /// Each write that is meant to come before a read of another thread, and that read.
  final IntArrayList handedOver = new IntArrayList();

  private final Calls calls;
  private final Threads threads;
  private final Map<Kind, Group> groups = new HashMap<>();

  private Races(Protocol protocol) {
    this.protocol = protocol;
    this.calls = protocol.calls();
    this.threads = protocol.threads();
  }

  public static Races in(Trace trace, Matching matching) {
    Races races = new Races(Protocol.of(trace, matching));
    races.search();
    return races;
  }

  public boolean isEmpty() {
    return groups.isEmpty();
  }

  /// In the order of the program's text.
  List<Group> groups() {
    Comparator<Integer> byPlace = Comparator.comparing(calls.sites()::get, SourceOrder.ORDER);
    return groups.values().stream()
        .sorted(
            Comparator.comparing((Group group) -> group.kind.writeSite, byPlace)
                .thenComparing(group -> group.kind.readSite, byPlace)
                .thenComparing(group -> group.kind.signalled))
        .toList();
  }

  private void search() {
    Causality actual = new Causality(protocol, protocol::written);
    Causality intended = new Causality(protocol, protocol::intended);
    Map<Element, History> histories = new HashMap<>();
    for (int call : (Iterable<Integer>) protocol.made()::iterator) {
      actual.advance(call);
      intended.advance(call);
      Operation operation = calls.operation(call);
      if (operation == Operation.PUT || operation == Operation.READ) {
        History history =
            histories.computeIfAbsent(
                new Element(
                    calls.communicator(call), calls.peer(call), calls.signature(call).tag()),
                _ -> new History(new Long2ObjectArrayMap<>(), new Long2IntArrayMap()));
        long source = (long) threads.of(call) << 32 | calls.siteNumber(call);
        if (operation == Operation.READ) {
          history.writes.values().forEach(writes -> checkRead(call, writes, actual, intended));
          history.reads.put(source, call);
        } else {
          history
              .reads
              .values()
              .intStream()
              .filter(read -> !intended.precedes(read, call))
              .forEach(read -> add(call, read, false));
          history.writes.computeIfAbsent(source, _ -> new IntArrayList(1)).add(call);
        }
      }
    }
  }

  /// Of one thread's writes, those that are meant to come first are a prefix.
  private void checkRead(int read, IntList writes, Causality actual, Causality intended) {
    int before = writes.size();
    if (!intended.precedes(writes.getInt(before - 1), read)) {
      int low = 0;
      for (before--; low < before; ) {
        int middle = (low + before) >>> 1;
        if (intended.precedes(writes.getInt(middle), read)) {
          low = middle + 1;
        } else {
          before = middle;
        }
      }
      add(writes.getInt(before), read, false);
    }
    int write = before == 0 ? Calls.NONE : writes.getInt(before - 1);
    if (write != Calls.NONE && threads.of(write) != threads.of(read)) {
      handedOver.add(write);
      handedOver.add(read);
      if (!actual.precedes(write, read)) {
        add(write, read, true);
      }
    }
  }

  private void add(int write, int read, boolean signalled) {
    groups
        .computeIfAbsent(
            new Kind(calls.siteNumber(write), calls.siteNumber(read), signalled), Group::new)
        .add(write, read);
  }
}
