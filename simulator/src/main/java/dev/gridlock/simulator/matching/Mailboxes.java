package dev.gridlock.simulator.matching;

import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Operation;
import it.unimi.dsi.fastutil.ints.IntArrayFIFOQueue;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/// Sends and receives that still lack their partner.
final class Mailboxes {
  private record Channel(
      Operation side, int communicator, int source, int target, int tag, int sequence) {}

  private final Calls calls;
  private final List<Communicator> communicators;
  private final Map<Channel, IntArrayFIFOQueue> queues = new HashMap<>();

  /// A send on a host communicator is queued under its source and under any source, so the entry
  /// that was not taken has to be skipped later.
  private final BitSet taken = new BitSet();

  Mailboxes(Calls calls, List<Communicator> communicators) {
    this.calls = calls;
    this.communicators = communicators;
  }

  /// Takes and returns the call's partner. Without one, it queues the call and returns
  /// [Calls#NONE].
  int pair(int call) {
    boolean sends = calls.operation(call) == Operation.SEND;
    int source = sends ? calls.rank(call) : calls.peer(call);
    boolean wildcards =
        sends && communicators.get(calls.communicator(call)).kind() == Communicator.Kind.HOST;
    Operation otherSide = sends ? Operation.RECV : Operation.SEND;

    Channel channel = channel(otherSide, call, source);
    int partner = oldest(channel);
    if (wildcards) {
      Channel anySource = channel(otherSide, call, Calls.ANY_SOURCE);
      int wildcard = oldest(anySource);
      if (wildcard != Calls.NONE && (partner == Calls.NONE || wildcard < partner)) {
        channel = anySource;
        partner = wildcard;
      }
    }
    if (partner == Calls.NONE) {
      keep(call, source);
      if (wildcards) {
        keep(call, Calls.ANY_SOURCE);
      }
    } else {
      taken.set(partner);
      oldest(channel);
    }
    return partner;
  }

  private Channel channel(Operation side, int call, int source) {
    int target = calls.operation(call) == Operation.SEND ? calls.peer(call) : calls.rank(call);
    return new Channel(
        side,
        calls.communicator(call),
        source,
        target,
        calls.signature(call).tag(),
        calls.sequence(call));
  }

  private void keep(int call, int source) {
    queues
        .computeIfAbsent(
            channel(calls.operation(call), call, source), _ -> new IntArrayFIFOQueue(1))
        .enqueue(call);
  }

  /// Drops what was taken, and returns the first call that is left.
  private int oldest(Channel channel) {
    IntArrayFIFOQueue queue = queues.get(channel);
    if (queue == null) {
      return Calls.NONE;
    }
    while (!queue.isEmpty() && taken.get(queue.firstInt())) {
      queue.dequeueInt();
    }
    if (queue.isEmpty()) {
      queues.remove(channel);
      return Calls.NONE;
    }
    return queue.firstInt();
  }
}
