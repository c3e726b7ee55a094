package dev.gridlock.simulator.ordering;

import static java.util.Objects.requireNonNull;

import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.Strength;
import dev.gridlock.simulator.trace.Strength.Reach;
import dev.gridlock.simulator.trace.Trace;
import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/// A signal and its wait that hand data over, with the fences that belong to them.
///
/// @param before the fence between the data and the signal, or [Strength#NONE]
/// @param after the fence between the wait and the data, or [Strength#NONE]
/// @param distance the narrowest scope that holds both threads
public record Handshake(
    CallSite signalSite,
    CallSite waitSite,
    Strength before,
    Strength signal,
    Strength await,
    Strength after,
    Reach distance) {

  /// Those that some read depends on, in the order of the program's text. A signal that only says
  /// "I have started" is none.
  public static List<Handshake> in(Trace trace) {
    if (!trace.hasAccesses()) {
      return List.of();
    }
    Races races = Races.in(trace, Matching.of(trace));
    Protocol protocol = races.protocol;
    Calls calls = trace.calls();
    Int2ObjectMap<Strength> fences = fences(protocol);
    Set<Handshake> all = new LinkedHashSet<>();
    protocol
        .made()
        .filter(call -> calls.operation(call) == Operation.WAIT_SIGNAL)
        .forEach(
            wait ->
                protocol
                    .seenSignals()
                    .forEachSeen(
                        wait,
                        signal ->
                            all.add(
                                new Handshake(
                                    requireNonNull(calls.site(signal)),
                                    requireNonNull(calls.site(wait)),
                                    fences.getOrDefault(signal, Strength.NONE),
                                    protocol.written(signal),
                                    protocol.written(wait),
                                    fences.getOrDefault(wait, Strength.NONE),
                                    protocol.threads().distance(signal, wait)))));
    return all.stream()
        .filter(
            handshake ->
                !protocol.orders(
                    races.handedOver,
                    call ->
                        handshake.waitSite.equals(calls.site(call))
                            ? Strength.NONE
                            : protocol.intended(call)))
        .sorted(
            Comparator.comparing(Handshake::signalSite, SourceOrder.ORDER)
                .thenComparing(Handshake::waitSite, SourceOrder.ORDER)
                .thenComparing(Handshake::toString))
        .toList();
  }

  /// For each signal and wait, the fences of its thread that stand between it and the data.
  private static Int2ObjectMap<Strength> fences(Protocol protocol) {
    Int2ObjectMap<Strength> fences = new Int2ObjectOpenHashMap<>();
    Int2ObjectMap<Strength> released = new Int2ObjectOpenHashMap<>();
    Int2ObjectMap<IntArrayList> waits = new Int2ObjectOpenHashMap<>();
    Threads threads = protocol.threads();
    for (int call : protocol.made().toArray()) {
      int thread = threads.of(call);
      switch (protocol.calls().operation(call)) {
        case SIGNAL -> fences.put(call, released.getOrDefault(thread, Strength.NONE));
        case WAIT_SIGNAL -> waits.computeIfAbsent(thread, _ -> new IntArrayList()).add(call);
        case FENCE -> {
          Strength fence = protocol.written(call);
          if (fence.order().releases()) {
            released.merge(thread, fence, Strength::atLeast);
          }
          if (fence.order().acquires() && waits.containsKey(thread)) {
            waits.get(thread).forEach(wait -> fences.merge(wait, fence, Strength::atLeast));
          }
        }
        case PUT -> released.remove(thread);
        case READ -> waits.remove(thread);
        default -> {
          // Behind a barrier, other threads' data takes the place of its own.
          released.remove(thread);
          waits.remove(thread);
        }
      }
    }
    return fences;
  }

  /// "the signal on line 7 (relaxed at system scope) and the wait on line 9 (acquire at ...)".
  @Override
  public String toString() {
    return "the signal on %s, %s%s, with the wait on %s, %s%s"
        .formatted(
            SourceOrder.line(signalSite),
            signal,
            fence("after", before),
            SourceOrder.line(waitSite),
            await,
            fence("before", after));
  }

  private static String fence(String where, Strength fence) {
    return fence.equals(Strength.NONE) ? "" : " " + where + " a fence that is " + fence;
  }
}
