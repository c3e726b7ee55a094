package dev.gridlock.diagnostics.calls;

import dev.gridlock.diagnostics.evidence.Dump;
import dev.gridlock.diagnostics.evidence.DumpEntries;
import dev.gridlock.diagnostics.evidence.Timestamps;
import dev.gridlock.diagnostics.lives.Life;
import dev.gridlock.simulator.trace.Calls;
import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;

/// Finds the dumps whose rank went on after it wrote them, as in a running job. A dump has no time
/// of its own, but another rank may have finished a collective that needs this one, and that this
/// dump does not hold yet.
final class OutdatedDumps {
  /// A collective that took longer may have been ended by an abort, in nanoseconds.
  private static final long PROMPT = 10_000_000_000L;

  /// A host runs ahead of its GPU for a moment, and may print meanwhile.
  private static final long SKEW_MILLIS = 3000;

  /// Logs are on local time and dumps on UTC. No two zones are as close as this.
  private static final long ZONE_MILLIS = 25 * 60_000;

  private OutdatedDumps() {}

  /// Their ranks.
  ///
  /// @param communicators for each kind of a dump's entries, its communicator
  static BitSet find(List<Dump> dumps, Function<Dump, int[]> communicators) {
    Int2IntOpenHashMap finished = new Int2IntOpenHashMap();
    // Where a group carries messages, its members may count differently.
    BitSet withMessages = new BitSet();
    List<int[]> numbers = dumps.stream().map(communicators).toList();
    for (int index = 0; index < dumps.size(); index++) {
      DumpEntries entries = dumps.get(index).entries();
      int[] ofKind = numbers.get(index);
      BitSet open = new BitSet();
      for (int kind = 0; kind < ofKind.length; kind++) {
        (entries.kinds().get(kind).peer() == Calls.NONE ? open : withMessages).set(ofKind[kind]);
      }
      for (int entry = entries.size() - 1; entry >= 0 && !open.isEmpty(); entry--) {
        int communicator = ofKind[entries.kindNumber(entry)];
        if (open.get(communicator) && hadEveryMember(entries, entry)) {
          open.clear(communicator);
          finished.mergeInt(communicator, entries.sequence(entry), Math::max);
        }
      }
    }
    BitSet outdated = new BitSet();
    for (int index = 0; index < dumps.size(); index++) {
      Dump dump = dumps.get(index);
      DumpEntries entries = dump.entries();
      int[] ofKind = numbers.get(index);
      BitSet open = new BitSet();
      Arrays.stream(ofKind).forEach(open::set);
      open.andNot(withMessages);
      for (int entry = entries.size() - 1; entry >= 0 && !open.isEmpty(); entry--) {
        int communicator = ofKind[entries.kindNumber(entry)];
        if (open.get(communicator)) {
          open.clear(communicator);
          // A dump of only the active entries states what else has finished.
          int stated = dump.completed().getOrDefault(entries.kind(entry).group(), 0);
          if (Math.max(stated, entries.sequence(entry)) < finished.get(communicator)) {
            outdated.set(dump.rank());
          }
        }
      }
    }
    return outdated;
  }

  static boolean endsPending(Dump dump) {
    return dump.entries().size() > 0 && !dump.entries().isCompleted(dump.entries().size() - 1);
  }

  /// Whether its rank printed progress after the call that the dump has pending.
  static boolean isOutlived(Dump dump, Life life) {
    Long progress = life.lastProgress();
    if (progress == null || !endsPending(dump)) {
      return false;
    }
    long later = progress - Timestamps.ofEpoch(dump.lastCall());
    return later > SKEW_MILLIS && later < ZONE_MILLIS;
  }

  private static boolean hadEveryMember(DumpEntries entries, int entry) {
    DumpEntries.Kind kind = entries.kind(entry);
    boolean synchronises =
        switch (kind.signature().operation()) {
          case ALL_REDUCE, ALL_GATHER, REDUCE_SCATTER, BARRIER -> true;
          default -> false;
        };
    // Gloo retires failed operations too, and notes no end.
    return synchronises
        && !kind.gloo()
        && entries.isCompleted(entry)
        && entries.end(entry) > 0
        && entries.end(entry) - entries.start(entry) < PROMPT;
  }
}
