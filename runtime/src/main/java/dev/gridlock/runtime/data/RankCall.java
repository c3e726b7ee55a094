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
/// @param quorum how many calls the match has
/// @param position the rank's position among them; in a message, the send comes first
/// @param disputed whether the calls disagree or one belongs to a dead rank, which is set on the
///   last of them to be made
public record RankCall(
    int call, int match, int quorum, int position, Signature signature, boolean disputed) {
  public RankCall with(Signature other) {
    return new RankCall(call, match, quorum, position, other, disputed);
  }

  /// This call with another operation or count.
  public RankCall as(Operation operation, long count) {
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

  public List<Segment> inputs() {
    return switch (operation()) {
      case SEND -> one(position, Segment.ALL);
      case BROADCAST -> position == root() ? one(position, Segment.ALL) : List.of();
      case REDUCE, ALL_REDUCE -> one(Segment.ALL, Segment.ALL);
      case ALL_GATHER -> one(position, Segment.ALL);
      case GATHER -> one(position, root());
      case REDUCE_SCATTER -> each(null, to -> new Segment.Label(Segment.ALL, to));
      case ALL_TO_ALL -> each(signature.sends(), to -> new Segment.Label(position, to));
      case SCATTER ->
          position == root() ? each(null, to -> new Segment.Label(position, to)) : List.of();
      default -> List.of();
    };
  }

  public List<Segment> outputs() {
    return switch (operation()) {
      case RECV -> one(0, Segment.ALL);
      case BROADCAST -> one(root(), Segment.ALL);
      case REDUCE -> position == root() ? one(Segment.ALL, Segment.ALL) : List.of();
      case ALL_REDUCE -> one(Segment.ALL, Segment.ALL);
      case ALL_GATHER -> each(null, from -> new Segment.Label(from, Segment.ALL));
      case GATHER ->
          position == root() ? each(null, from -> new Segment.Label(from, position)) : List.of();
      case REDUCE_SCATTER -> one(Segment.ALL, position);
      case ALL_TO_ALL -> each(signature.receives(), from -> new Segment.Label(from, position));
      case SCATTER -> one(root(), position);
      default -> List.of();
    };
  }

  public long inputBytes() {
    return bytes(inputs());
  }

  public long outputBytes() {
    return bytes(outputs());
  }

  /// In an all-to-all, how many elements it sends to that position.
  long share(int to) {
    return signature.sends() == null ? count() : signature.sends().get(to);
  }

  RankCall receiving(Counts shares) {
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

  private long bytes(List<Segment> segments) {
    return segments.isEmpty()
        ? 0
        : (segments.getLast().offset() + segments.getLast().count()) * type().bytes();
  }

  private List<Segment> one(int from, int to) {
    return List.of(new Segment(0, limited(count()), new Segment.Label(from, to)));
  }

  private List<Segment> each(@Nullable Counts uneven, IntFunction<Segment.Label> label) {
    long[] ends = new long[quorum];
    long[] counts = uneven == null ? null : uneven.toArray();
    Arrays.setAll(
        ends,
        member ->
            (member == 0 ? 0 : ends[member - 1])
                + limited(counts == null ? count() : counts[member]));
    // A view, because thousands of ranks would otherwise each make thousands of segments, again and
    // again.
    return new AbstractList<>() {
      @Override
      public Segment get(int member) {
        long start = member == 0 ? 0 : ends[member - 1];
        return new Segment(start, ends[member] - start, label.apply(member));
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
