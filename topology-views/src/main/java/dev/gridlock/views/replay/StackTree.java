package dev.gridlock.views.replay;

import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Observation;
import dev.gridlock.simulator.trace.RankList;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// The stacks of all ranks merged from the outermost frame in, so that it shows where they diverge.
///
/// @param frame null at the root
/// @param children the smallest group first: it is the likeliest to be the odd one out
public record StackTree(@Nullable CallSite frame, RankList ranks, List<StackTree> children) {
  /// Keeps the recursion here, and the tree on screen, shallow enough.
  private static final int MAX_DEPTH = 200;

  private record Stack(List<CallSite> frames, RankList ranks) {}

  private record Frame(String function, String file, int line) {}

  /// At the end, a stack that was captured is preferred to the one that a call recorded.
  public static StackTree of(Moment moment) {
    Map<CallSite, IntList> ranksAt = new LinkedHashMap<>();
    BitSet seen = new BitSet();
    for (Observation seenAt :
        moment.isEnd() ? moment.trace().observations() : List.<Observation>of()) {
      if (seenAt.kind() == Observation.Kind.STACK && seenAt.stack() != null && seenAt.rank() >= 0) {
        ranksAt.computeIfAbsent(seenAt.stack(), _ -> new IntArrayList()).add(seenAt.rank());
        seen.set(seenAt.rank());
      }
    }
    List<Stack> stacks = new ArrayList<>();
    ranksAt.forEach(
        (top, ranks) -> stacks.add(new Stack(outermostFirst(top), RankList.sorted(ranks))));
    RankList captured = RankList.sorted(seen);
    for (RankPosition place : moment.places()) {
      RankList ranks = captured.isEmpty() ? place.ranks() : place.ranks().without(captured);
      if (place.site() != null && !ranks.isEmpty()) {
        stacks.add(new Stack(outermostFirst(place.site()), ranks));
      }
    }
    return merge(null, stacks, ranksOf(stacks), 0);
  }

  /// Of the frames inside libraries without line numbers, only the one that the program called is
  /// kept. Beyond it, ranks differ by no more than where in a polling loop they were caught.
  private static List<CallSite> outermostFirst(CallSite top) {
    List<CallSite> frames = top.frames();
    int unnumbered = (int) frames.stream().takeWhile(frame -> frame.location().line() == 0).count();
    return frames
        .subList(unnumbered == frames.size() ? 0 : Math.max(0, unnumbered - 1), frames.size())
        .reversed();
  }

  private static RankList ranksOf(List<Stack> stacks) {
    return stacks.size() == 1
        ? stacks.getFirst().ranks()
        : RankList.union(stacks.stream().map(Stack::ranks).toList());
  }

  private static StackTree merge(
      @Nullable CallSite frame, List<Stack> stacks, RankList ranks, int depth) {
    Map<Frame, List<Stack>> deeper = new LinkedHashMap<>();
    for (Stack stack : stacks) {

      if (depth < Math.min(MAX_DEPTH, stack.frames().size())) {
        CallSite next = stack.frames().get(depth);
        Frame key = new Frame(next.function(), next.location().file(), next.location().line());
        deeper.computeIfAbsent(key, _ -> new ArrayList<>()).add(stack);
      }
    }
    List<StackTree> children =
        deeper.values().stream()
            .map(
                alike ->
                    merge(
                        alike.getFirst().frames().get(depth),
                        alike,
                        alike.size() == stacks.size() ? ranks : ranksOf(alike),
                        depth + 1))
            .sorted(Comparator.comparingInt(child -> child.ranks().size()))
            .toList();
    return new StackTree(frame, ranks, children);
  }
}
