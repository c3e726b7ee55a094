package dev.gridlock.diagnostics.lives;

import static java.util.Objects.requireNonNull;

import dev.gridlock.diagnostics.evidence.Evidence;
import dev.gridlock.diagnostics.evidence.Fact;
import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.diagnostics.evidence.Frames;
import dev.gridlock.diagnostics.identity.Identities;
import dev.gridlock.diagnostics.stacks.FrameTable;
import dev.gridlock.diagnostics.stacks.StackPosition;
import dev.gridlock.simulator.trace.CallSite;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// The stacks that were taken of a job's ranks, and what several sets of them show.
final class Snapshots {
  /// With more places than this, the ranks are simply at different points of a running program.
  private static final int MAX_PLACES = 4;

  private static final Pattern START =
      Pattern.compile("<module>|main|_start|MAIN__|_bootstrap|_shutdown|_exitfunc");

  private static final Pattern POLLING =
      Pattern.compile("(?i)mpi_(?:test|im?probe)|query|getasyncerror");

  private final Map<Integer, List<Fact>> byRank = new TreeMap<>();

  /// The ranks whose main thread's local variables changed between two looks.
  private final BitSet changed = new BitSet();

  private final int ranks;
  private int strays;

  Snapshots(Evidence evidence, Identities identities) {
    ranks = identities.size();
    List<Fact> stacks =
        evidence.facts(FactType.STACK).stream().filter(fact -> fact.stack() != null).toList();
    boolean anyWhole = stacks.stream().anyMatch(Snapshots::isWhole);
    for (Fact fact : stacks) {
      // A stack that is cut off would pass for one at another place.
      if ((isWhole(fact) || !anyWhole) && position(fact).activity() != FrameTable.Activity.HELPER) {
        int rank = identities.rank(fact);
        if (rank >= 0) {
          byRank.computeIfAbsent(rank, _ -> new ArrayList<>()).add(fact);
        } else {
          strays++;
        }
      }
    }
    // A rank that polls counts its attempts, and gets nowhere.
    evidence.facts(FactType.SEEN_LIVE).stream()
        .filter(seen -> seen.value().equals("changed"))
        .mapToInt(identities::rank)
        .filter(
            rank ->
                rank >= 0
                    && byRank.getOrDefault(rank, List.of()).stream().noneMatch(Snapshots::polls))
        .forEach(changed::set);
  }

  private static boolean isWhole(Fact stack) {
    List<CallSite> frames = requireNonNull(stack.stack()).frames();
    return frames.size() == Frames.MAX_DEPTH
        || frames.stream().anyMatch(frame -> START.matcher(frame.function()).matches());
  }

  private static StackPosition position(Fact stack) {
    return StackPosition.of(requireNonNull(stack.stack()));
  }

  @Nullable Fact last(int rank) {
    return byRank.containsKey(rank) ? requireNonNull(byRank.get(rank)).getLast() : null;
  }

  /// How many could not be tied to a rank.
  int strays() {
    return strays;
  }

  /// One look at a running job can show anything. Two equal ones show a stall.
  Motion motion() {
    // A loop can come back to the same lines, but not with the same variables.
    if (changed.cardinality() == ranks) {
      return Motion.ADVANCING;
    }
    // Two tools that look at the same moment are no two looks.
    List<List<StackPosition>> series =
        byRank.values().stream()
            .map(
                own ->
                    own.stream()
                        .map(Snapshots::position)
                        .filter(
                            position -> position.isPython() == position(own.getLast()).isPython())
                        .toList())
            .toList();
    List<List<StackPosition>> repeated =
        series.stream().filter(positions -> positions.size() > 1).toList();
    if (repeated.stream().anyMatch(Snapshots::hasMoved)) {
      boolean all =
          repeated.size() == ranks
              && repeated.stream()
                  .allMatch(positions -> hasMoved(positions) || !positions.getLast().mayWait())
              && repeated.stream()
                  .anyMatch(
                      positions ->
                          hasMoved(positions) && positions.get(positions.size() - 2).mayWait());
      return all ? Motion.ADVANCING : Motion.UNKNOWN;
    }
    List<StackPosition> last = series.stream().map(List::getLast).toList();
    boolean stalled =
        repeated.size() > 1
            && 2 * repeated.size() > ranks
            && last.stream().anyMatch(position -> position.activity() != FrameTable.Activity.NONE)
            && (last.stream().anyMatch(StackPosition::communicates) || places(last) > 1);
    // A rank that is waiting in the same place, with other variables, has come round again.
    boolean returned =
        changed.stream()
            .mapToObj(this::last)
            .anyMatch(stack -> stack != null && position(stack).mayWait());
    return !returned && (stalled || isDeadlock(last)) ? Motion.STANDING : Motion.UNKNOWN;
  }

  private static boolean polls(Fact stack) {
    return POLLING.matcher(position(stack).site().function()).find();
  }

  private static boolean hasMoved(List<StackPosition> positions) {
    return !positions.getLast().key().equals(positions.get(positions.size() - 2).key());
  }

  /// MPI's collectives block. A running job does not have nearly all ranks in a few different ones.
  private boolean isDeadlock(List<StackPosition> positions) {
    return 4 * positions.size() >= 3 * ranks
        && positions.stream().allMatch(position -> position.mayWait() && !position.isPython())
        && places(positions) <= MAX_PLACES
        && places(positions.stream().filter(StackPosition::isCollective).toList()) > 1;
  }

  private static long places(List<StackPosition> positions) {
    return positions.stream().map(StackPosition::key).distinct().count();
  }
}
