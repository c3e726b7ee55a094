package dev.gridlock.runtime.data;

import dev.gridlock.simulator.trace.Counts;
import dev.gridlock.simulator.trace.DataType;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.Signature;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/// One rank's part in a match: all that a backend needs to make the call.
///
/// @param quorum how many parts the match has
/// @param seat the rank's position among them; in a message, the send comes first
/// @param disputed whether the parts disagree or one belongs to a dead rank, which the last of them
///   to be made knows
public record Part(
    int call, int match, int quorum, int seat, Signature signature, boolean disputed) {
  public Part with(Signature other) {
    return new Part(call, match, quorum, seat, other, disputed);
  }

  /// The same part in another operation, or with another count.
  public Part as(Operation operation, long count) {
    return with(
        new Signature(
            operation,
            count,
            signature.dtype(),
            signature.reduction(),
            signature.root(),
            0,
            null,
            null));
  }

  public Operation operation() {
    return signature.operation();
  }

  /// Types that only captured jobs use travel as bytes.
  public DataType type() {
    return DataType.named(signature.dtype()).orElse(DataType.UINT8);
  }

  public Reduction reduction() {
    return Reduction.named(signature.reduction());
  }

  public long count() {
    return Math.max(0, signature.count());
  }

  public int root() {
    return Math.max(0, signature.root());
  }

  public List<Piece> inputs() {
    return switch (operation()) {
      case SEND -> one(seat, Piece.ALL);
      case BROADCAST -> seat == root() ? one(seat, Piece.ALL) : List.of();
      case REDUCE, ALL_REDUCE -> one(Piece.ALL, Piece.ALL);
      case ALL_GATHER -> one(seat, Piece.ALL);
      case GATHER -> one(seat, root());
      case REDUCE_SCATTER -> each(null, to -> new Piece.Label(Piece.ALL, to));
      case ALL_TO_ALL -> each(signature.sends(), to -> new Piece.Label(seat, to));
      case SCATTER -> seat == root() ? each(null, to -> new Piece.Label(seat, to)) : List.of();
      default -> List.of();
    };
  }

  public List<Piece> outputs() {
    return switch (operation()) {
      case RECV -> one(0, Piece.ALL);
      case BROADCAST -> one(root(), Piece.ALL);
      case REDUCE -> seat == root() ? one(Piece.ALL, Piece.ALL) : List.of();
      case ALL_REDUCE -> one(Piece.ALL, Piece.ALL);
      case ALL_GATHER -> each(null, from -> new Piece.Label(from, Piece.ALL));
      case GATHER -> seat == root() ? each(null, from -> new Piece.Label(from, seat)) : List.of();
      case REDUCE_SCATTER -> one(Piece.ALL, seat);
      case ALL_TO_ALL -> each(signature.receives(), from -> new Piece.Label(from, seat));
      case SCATTER -> one(root(), seat);
      default -> List.of();
    };
  }

  public long inputBytes() {
    return bytes(inputs());
  }

  public long outputBytes() {
    return bytes(outputs());
  }

  /// In an all-to-all, how many elements it sends to that seat.
  long share(int to) {
    return signature.sends() == null ? count() : signature.sends().get(to);
  }

  Part receiving(Counts shares) {
    return with(
        new Signature(
            operation(),
            signature.count(),
            signature.dtype(),
            signature.reduction(),
            signature.root(),
            signature.tag(),
            signature.sends(),
            shares));
  }

  private long bytes(List<Piece> pieces) {
    return pieces.isEmpty()
        ? 0
        : (pieces.getLast().offset() + pieces.getLast().count()) * type().bytes();
  }

  private List<Piece> one(int from, int to) {
    return List.of(new Piece(0, limited(count()), new Piece.Label(from, to)));
  }

  private List<Piece> each(@Nullable Counts uneven, IntFunction<Piece.Label> label) {
    long[] ends = new long[quorum];
    long[] counts = uneven == null ? null : uneven.toArray();
    Arrays.setAll(
        ends,
        member ->
            (member == 0 ? 0 : ends[member - 1])
                + limited(counts == null ? count() : counts[member]));
    // A view, because thousands of ranks would otherwise each make thousands of pieces, again and
    // again.
    return new AbstractList<>() {
      @Override
      public Piece get(int member) {
        long start = member == 0 ? 0 : ends[member - 1];
        return new Piece(start, ends[member] - start, label.apply(member));
      }

      @Override
      public int size() {
        return quorum;
      }
    };
  }

  /// Keeps sizes from overflowing. No memory is that large, so the call will be refused anyway.
  private static long limited(long count) {
    return Math.min(count, 1L << 44);
  }
}
