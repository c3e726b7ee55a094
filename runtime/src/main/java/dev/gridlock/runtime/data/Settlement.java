package dev.gridlock.runtime.data;

import dev.gridlock.simulator.trace.Counts;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.Signature;
import java.util.List;

/// Fills in what the parts of a match leave unsaid about the data that they get.
public final class Settlement {
  private Settlement() {}

  /// @param parts in the order of their seats; they do not disagree
  static List<Part> of(List<Part> parts) {
    Part first = parts.getFirst();
    if (first.operation() == Operation.SEND) {
      return List.of(first, receiving(parts.getLast(), first));
    }
    if (!parts.stream().allMatch(part -> alike(part, first))) {
      // For example, only some give a size. They meet, but nothing moves.
      return parts.stream().map(part -> part.as(Operation.BARRIER, 0)).toList();
    }
    boolean even =
        parts.stream()
            .allMatch(
                part ->
                    part.signature().sends() == null
                        && part.signature().receives() == null
                        && part.count() == first.count());
    return even ? parts : parts.stream().map(part -> receivingShares(part, parts)).toList();
  }

  /// MPI lets a receive offer more room than its message needs.
  private static Part receiving(Part receive, Part send) {
    return receive.count() == send.count() && receive.type() == send.type()
        ? receive
        : receive.with(Signature.of(Operation.RECV, send.count(), send.signature().dtype()));
  }

  private static boolean alike(Part part, Part other) {
    return part.operation() == other.operation()
        && part.type() == other.type()
        && part.reduction() == other.reduction()
        && part.root() == other.root()
        && (part.count() == other.count() || part.operation() == Operation.ALL_TO_ALL);
  }

  /// A part of an all-to-all, expecting what the members send to it.
  public static Part receivingShares(Part receiver, List<Part> senders) {
    return receiver.receiving(
        Counts.of(senders.stream().mapToLong(sender -> sender.share(receiver.seat())).toArray()));
  }
}
