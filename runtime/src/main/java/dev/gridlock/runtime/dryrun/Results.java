package dev.gridlock.runtime.dryrun;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Works out the values that each call of a match gets.
final class Results {
  /// What one call gets.
  ///
  /// @param values null if a member's were too many to pass
  record Result(boolean madeUp, @Nullable ByteBuffer values) {}

  private static final Result NOTHING = new Result(true, null);

  private Results() {}

  /// A result for each post. They come in the group's order, or with the send first.
  static List<Result> of(List<Post> posts) {
    Post first = posts.getFirst();
    List<Post> givers =
        switch (first.signature().operation()) {
          case SEND -> List.of(first);
          case BROADCAST, SCATTER -> List.of(posts.get(first.peer()));
          default -> posts;
        };
    if (givers.stream().anyMatch(post -> post.shares().isEmpty())) {
      return Collections.nCopies(posts.size(), NOTHING);
    }
    boolean madeUp = givers.stream().anyMatch(Post::madeUp);
    IntFunction<Result> share =
        index -> {
          List<ByteBuffer> parts = givers.stream().map(post -> post.shares().get(index)).toList();
          return new Result(
              madeUp,
              switch (first.signature().operation()) {
                case ALL_REDUCE, REDUCE, REDUCE_SCATTER -> reduced(parts, first);
                default -> joined(parts);
              });
        };
    IntStream members = IntStream.range(0, posts.size());
    return switch (first.signature().operation()) {
      case REDUCE_SCATTER, SCATTER, ALL_TO_ALL -> members.mapToObj(share).toList();
      case REDUCE, GATHER ->
          members.mapToObj(member -> member == first.peer() ? share.apply(0) : NOTHING).toList();
      case SEND -> List.of(NOTHING, share.apply(0));
      default -> Collections.nCopies(posts.size(), share.apply(0));
    };
  }

  private static ByteBuffer joined(List<ByteBuffer> parts) {
    ByteBuffer all =
        ByteBuffer.allocate(parts.stream().mapToInt(ByteBuffer::limit).reduce(0, Math::addExact))
            .order(ByteOrder.LITTLE_ENDIAN);
    parts.forEach(part -> all.put(part.duplicate()));
    return all.flip();
  }

  private static ByteBuffer reduced(List<ByteBuffer> parts, Post like) {
    String how = like.signature().reduction();
    int divisor = how.equals("avg") ? parts.size() : 1;
    ByteBuffer total = joined(parts.subList(0, 1));
    for (int member = 1; member < parts.size(); member++) {
      ByteBuffer part = parts.get(member);
      int by = member == parts.size() - 1 ? divisor : 1;
      for (int at = 0; at < Math.min(total.limit(), part.limit()); at += Long.BYTES) {
        if (like.floating()) {
          total.putDouble(at, combine(how, total.getDouble(at), part.getDouble(at)) / by);
        } else {
          total.putLong(at, combine(how, total.getLong(at), part.getLong(at)) / by);
        }
      }
    }
    return total;
  }

  private static double combine(String how, double a, double b) {
    return switch (how) {
      case "max" -> Math.max(a, b);
      case "min" -> Math.min(a, b);
      case "prod" -> a * b;
      default -> a + b;
    };
  }

  private static long combine(String how, long a, long b) {
    return switch (how) {
      case "max" -> Math.max(a, b);
      case "min" -> Math.min(a, b);
      case "prod" -> a * b;
      case "band" -> a & b;
      case "bor" -> a | b;
      case "bxor" -> a ^ b;
      default -> a + b;
    };
  }
}
