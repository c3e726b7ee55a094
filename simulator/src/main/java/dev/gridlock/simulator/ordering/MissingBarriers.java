package dev.gridlock.simulator.ordering;

import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Ending;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.Trace;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// Finds the barriers that would order a write and a read which nothing orders, by writing them
/// into the scenario and running it again.
final class MissingBarriers {
  /// All tries together may simulate about this many calls.
  private static final long CALL_BUDGET = 4_000_000;

  /// A line to add.
  ///
  /// @param before the number of the line that it goes above
  record Insertion(Operation barrier, int before, String indent) {}

  private final Races races;
  private final List<String> lines;
  private final Function<String, Optional<Trace>> simulator;
  private long tries;

  /// `simulator` runs another text in place of the trace's own, unless it has a mistake.
  MissingBarriers(Races races, String text, Function<String, Optional<Trace>> simulator) {
    this.races = races;
    this.lines = text.lines().toList();
    this.simulator = simulator;
    this.tries = Math.min(400, CALL_BUDGET / races.protocol.calls().size());
  }

  /// One barrier if that is enough, or else two; a block's where that will do. Empty if none help.
  List<Insertion> of(Races.Group group) {
    List<Insertion> places = places(group);
    Stream<List<Insertion>> pairs =
        IntStream.range(0, places.size())
            .boxed()
            .flatMap(
                first ->
                    places.stream().skip(first + 1L).map(last -> List.of(places.get(first), last)));
    return Stream.concat(places.stream().map(List::of), pairs)
        .takeWhile(_ -> tries-- > 0)
        .filter(barriers -> repairs(barriers, group))
        .findFirst()
        .map(barriers -> narrowed(barriers, group))
        .orElse(List.of());
  }

  private List<Insertion> narrowed(List<Insertion> barriers, Races.Group group) {
    List<Insertion> weakest = new ArrayList<>(barriers);
    for (int i = 0; i < weakest.size(); i++) {
      Insertion grid = barriers.get(i);
      weakest.set(i, new Insertion(Operation.BLOCK_BARRIER, grid.before, grid.indent));
      if (!repairs(weakest, group)) {
        weakest.set(i, grid);
      }
    }
    return weakest;
  }

  /// Above each call that the threads of the two kernels make, and above the blocks around it.
  private List<Insertion> places(Races.Group group) {
    Threads threads = races.protocol.threads();
    Calls calls = races.protocol.calls();
    Set<Integer> launches =
        IntStream.of(group.write, group.read)
            .filter(threads::isInKernel)
            .mapToObj(threads::launch)
            .collect(Collectors.toSet());
    List<TreeSet<Integer>> byDepth = new ArrayList<>();
    races
        .protocol
        .made()
        .filter(call -> threads.isInKernel(call) && launches.contains(threads.launch(call)))
        .map(calls::siteNumber)
        .distinct()
        .mapToObj(calls.sites()::get)
        .forEach(
            site -> {
              List<CallSite> frames = site.frames().reversed();
              for (int depth = 0; depth < frames.size(); depth++) {
                if (depth == byDepth.size()) {
                  byDepth.add(new TreeSet<>());
                }
                addWithHeads(frames.get(depth).location().line(), byDepth.get(depth));
              }
            });
    // In a function, a barrier would stand in every call of it, so its callers come first.
    return byDepth.stream()
        .flatMap(Set::stream)
        .distinct()
        .map(line -> new Insertion(Operation.GRID_BARRIER, line, indent(line)))
        .toList();
  }

  private void addWithHeads(int line, Set<Integer> numbers) {
    int depth = Integer.MAX_VALUE;
    for (int above = Math.min(line, lines.size()); above > 0; above--) {
      String code = lines.get(above - 1).strip();
      if (!code.isEmpty() && !code.startsWith("#") && indent(above).length() < depth) {
        depth = indent(above).length();
        if (depth > 0) {
          numbers.add(above);
        }
      }
    }
  }

  private String indent(int line) {
    String text = lines.get(line - 1);
    return text.substring(0, text.length() - text.stripLeading().length());
  }

  /// The changed scenario must end as well as this one, and have no such race between these lines.
  private boolean repairs(List<Insertion> barriers, Races.Group group) {
    List<String> changed = new ArrayList<>(lines);
    barriers.stream()
        .sorted(Comparator.comparingInt(Insertion::before).reversed())
        .forEach(each -> changed.add(each.before - 1, each.indent + each.barrier + "()"));
    Trace trace = simulator.apply(String.join("\n", changed)).orElse(null);
    if (trace == null || trace.ending() != Ending.PROGRESSED) {
      return false;
    }
    List<Integer> moved =
        lines(races, group).stream()
            .map(line -> line + (int) barriers.stream().filter(each -> each.before <= line).count())
            .toList();
    Races left = Races.in(trace, Matching.of(trace));
    return left.groups().stream()
        .noneMatch(other -> !other.kind.signalled() && lines(left, other).equals(moved));
  }

  private static List<Integer> lines(Races among, Races.Group group) {
    return Stream.of(group.kind.writeSite(), group.kind.readSite())
        .flatMap(site -> among.protocol.calls().sites().get(site).frames().stream())
        .map(frame -> frame.location().line())
        .toList();
  }
}
