package dev.gridlock.diagnostics.calls;

import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Operation;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// Numbers the sends and receives of dumps that have lost their oldest entries. Each side counts
/// from a point that both share, since neither knows how many messages went before.
final class MessageNumbers {
  private record Channel(int communicator, int source, int target) {}

  private record Sides(IntArrayList sends, IntArrayList receives) {}

  private final Calls calls;
  private final Map<Channel, Sides> channels = new HashMap<>();

  /// For each rank, its finished collectives, which are points that it shares with others.
  private final Map<Integer, IntArrayList> collectives = new HashMap<>();

  private MessageNumbers(Calls calls) {
    this.calls = calls;
    for (int call = 0; call < calls.size(); call++) {
      int rank = calls.rank(call);
      if (calls.peer(call) != Calls.NONE) {
        boolean sends = calls.operation(call) == Operation.SEND;
        Channel channel =
            new Channel(
                calls.communicator(call),
                sends ? rank : calls.peer(call),
                sends ? calls.peer(call) : rank);
        Sides sides =
            channels.computeIfAbsent(
                channel, _ -> new Sides(new IntArrayList(), new IntArrayList()));
        (sends ? sides.sends() : sides.receives()).add(call);
      } else if (calls.state(call) == CallState.COMPLETED && calls.start(call) != 0) {
        collectives.computeIfAbsent(rank, _ -> new IntArrayList()).add(call);
      }
    }
  }

  /// `partial` holds the ranks whose dumps lack entries.
  static void assign(TraceBuilder builder, BitSet partial) {
    MessageNumbers numbers = new MessageNumbers(builder.calls);
    numbers.channels.forEach(
        (channel, sides) -> {
          if ((partial.get(channel.source()) || partial.get(channel.target()))
              && !numbers.assign(channel, sides)) {
            builder.doubt(channel.communicator());
          }
        });
  }

  /// Returns whether a shared collective gave the point. Otherwise it is each side's first
  /// unfinished message, which is off by one if a send was buffered.
  private boolean assign(Channel channel, Sides sides) {
    int[] shared = lastShared(channel);
    int sent = shared == null ? finished(sides.sends()) : before(sides.sends(), shared[0]);
    int received =
        shared == null ? finished(sides.receives()) : before(sides.receives(), shared[1]);
    // A receive cannot finish before its send has started, so that point was crossed by a message.
    if (finished(sides.receives()) - received > sides.sends().size() - sent) {
      shared = null;
      sent = finished(sides.sends());
      received = finished(sides.receives());
    }
    int origin = Math.max(sent, received) + 1;
    for (int index = 0; index < sides.sends().size(); index++) {
      calls.setSequence(sides.sends().getInt(index), origin + index - sent);
    }
    for (int index = 0; index < sides.receives().size(); index++) {
      calls.setSequence(sides.receives().getInt(index), origin + index - received);
    }
    return shared != null;
  }

  /// The source's and the target's call in the last collective that both finished.
  private int @Nullable [] lastShared(Channel channel) {
    Long2IntOpenHashMap ofSource = new Long2IntOpenHashMap();
    for (int call : collectives.getOrDefault(channel.source(), IntArrayList.of())) {
      ofSource.put(match(call), call);
    }
    IntArrayList ofTarget = collectives.getOrDefault(channel.target(), IntArrayList.of());
    for (int index = ofTarget.size() - 1; index >= 0; index--) {
      int call = ofTarget.getInt(index);
      if (ofSource.containsKey(match(call))) {
        return new int[] {ofSource.get(match(call)), call};
      }
    }
    return null;
  }

  private long match(int call) {
    return (long) calls.communicator(call) << 32 | calls.sequence(call);
  }

  private static int before(IntArrayList messages, int call) {
    return (int) messages.intStream().filter(message -> message < call).count();
  }

  private int finished(IntArrayList messages) {
    return (int)
        messages.intStream().filter(message -> calls.state(message) == CallState.COMPLETED).count();
  }
}
