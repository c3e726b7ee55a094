package dev.gridlock.simulator.analysis;

import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.IntColumn;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.RankState;
import dev.gridlock.simulator.trace.Trace;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/// Who waits for whom. A vertex is a [Wait], never a rank, so a million ranks in one barrier are
/// one vertex. An edge leads to each wait in which an absent member is held up.
public final class WaitForGraph {
  /// `holder` is absent from `from` because its `call` is in `to`.
  public record Edge(Wait from, Wait to, int holder, int call) {}

  private final Trace trace;
  private final Calls calls;
  private final Matching matching;
  private final InFlightCalls inFlight;
  private final List<Wait> waits = new ArrayList<>();
  private final IntColumn waitOfMatch = new IntColumn();
  private final FoldedGraph graph;

  WaitForGraph(Trace trace, Matching matching, InFlightCalls inFlight) {
    this.trace = trace;
    this.calls = trace.calls();
    this.matching = matching;
    this.inFlight = inFlight;
    inFlight
        .all()
        .forEach(
            call -> {
              int match = matching.matchOf(call);
              if (match != Matching.NONE && waitOfMatch.get(match) == 0) {
                waits.add(describe(match, call));
                waitOfMatch.set(match, waits.size());
              }
            });
    graph = new FoldedGraph(waits.stream().map(this::successors).toList());
  }

  private Wait describe(int match, int started) {
    IntArrayList waiting = new IntArrayList(4);
    IntArrayList late = new IntArrayList(0);
    IntArrayList missing = new IntArrayList(0);
    RankList members = matching.communicator(match).members();
    BitSet accounted = new BitSet(0);
    for (int call = matching.first(match); call != Calls.NONE; call = matching.next(call)) {
      int rank = calls.rank(call);
      if (inFlight.hasStarted(call)) {
        waiting.add(rank);
      } else if (!isThrough(call)) {
        (isComing(call, started) ? late : missing).add(rank);
      }
      if (matching.isCollective(match)) {
        accounted.set(members.indexOf(rank));
      }
    }
    if (matching.isCollective(match)) {
      for (int member = accounted.nextClearBit(0);
          member < members.size();
          member = accounted.nextClearBit(member + 1)) {
        if (!matching.hasPassed(match, member)) {
          missing.add(members.get(member));
        }
      }
    } else if (matching.size(match) == 1 && calls.peer(started) == Calls.ANY_SOURCE) {
      members.stream().filter(member -> member != calls.rank(started)).forEach(missing::add);
    } else if (matching.size(match) == 1 || matching.lacksSignal(match)) {
      missing.add(calls.peer(started));
    }
    return new Wait(
        waits.size(),
        match,
        started,
        RankList.sorted(waiting),
        RankList.sorted(late),
        RankList.sorted(missing));
  }

  private boolean isThrough(int call) {
    return calls.state(call) == CallState.COMPLETED
        || trace.roster().state(calls.rank(call)) == RankState.FINISHED;
  }

  private boolean isComing(int call, int started) {
    if (calls.state(call) == CallState.PLANNED) {
      // Of a rank that is not blocked, it is one that its GPU does not come to.
      return trace.roster().state(calls.rank(call)) != RankState.RUNNING
          && (calls.operation(call) == calls.operation(started)
              || calls.operation(call).role() == Operation.Role.POINT_TO_POINT);
    }
    return trace.roster().state(calls.rank(call)) != RankState.DEAD;
  }

  private IntList successors(Wait wait) {
    IntArrayList targets = new IntArrayList(1);
    forEachEdge(
        wait,
        edge -> {
          if (targets.isEmpty() || targets.topInt() != edge.to().index()) {
            targets.add(edge.to().index());
          }
        });
    return targets.size() < 2 ? targets : IntArrayList.wrap(RankList.sorted(targets).toArray());
  }

  /// Gives one edge for each absent member and each call that holds it up.
  public void forEachEdge(Wait wait, Consumer<Edge> action) {
    if (isWildcard(wait)
        && wait.missing().stream()
            .mapToObj(trace.roster()::state)
            .anyMatch(state -> state != RankState.BLOCKED && state != RankState.FINISHED)) {
      // A rank that is not blocked might have sent the message, so the blocked ones prove nothing.
      return;
    }
    for (int call = matching.first(wait.match());
        call != Calls.NONE && !wait.late().isEmpty();
        call = matching.next(call)) {
      if (!inFlight.hasStarted(call) && !isThrough(call) && isComing(call, wait.call())) {
        edges(wait, calls.rank(call), call, action);
      }
    }
    for (int i = 0; i < wait.missing().size(); i++) {
      edges(wait, wait.missing().get(i), Calls.NONE, action);
    }
  }

  private void edges(Wait from, int rank, int queued, Consumer<Edge> action) {
    inFlight.forEachObstacle(
        rank,
        queued,
        call -> {
          Wait to = waitOf(call);
          if (to != null) {
            action.accept(new Edge(from, to, rank, call));
          }
        });
  }

  /// Every wait, ordered by its lowest waiting rank.
  public List<Wait> all() {
    return Collections.unmodifiableList(waits);
  }

  /// The wait of the call's match, if that has started.
  public @Nullable Wait waitOf(int call) {
    int match = matching.matchOf(call);
    int index = match == Matching.NONE ? 0 : waitOfMatch.get(match);
    return index == 0 ? null : waits.get(index - 1);
  }

  /// The call in which the rank is stuck, or [Calls#NONE].
  public int blockingCall(int rank) {
    return inFlight.blockingCall(rank);
  }

  /// A request that nobody waits for, such as a receive posted just in case, is no sign of a fault.
  boolean holdsAnyone(Wait wait) {
    for (int call = matching.first(wait.match()); call != Calls.NONE; call = matching.next(call)) {
      if (inFlight.hasStarted(call)
          && (calls.lane(call) != Calls.REQUEST || inFlight.holdsHost(call))) {
        return true;
      }
    }
    return false;
  }

  public boolean isWildcard(Wait wait) {
    return calls.peer(wait.call()) == Calls.ANY_SOURCE && matching.size(wait.match()) == 1;
  }

  /// A number shared by waits that wait for each other in a circle, or -1 for a wait on no circle.
  public int knot(Wait wait) {
    return wait.index() < 0 ? -1 : graph.knot(wait.index());
  }

  /// A shortest circle through the wait, starting there, or nothing.
  public List<Edge> cycleThrough(Wait start) {
    List<Edge> cycle = new ArrayList<>();
    Wait from = start;
    for (int next : graph.cycleThrough(start.index())) {
      Edge[] found = new Edge[1];
      forEachEdge(
          from,
          edge -> {
            if (found[0] == null && edge.to().index() == next) {
              found[0] = edge;
            }
          });
      cycle.add(found[0]);
      from = waits.get(next);
    }
    return cycle;
  }

  /// Tells for a wait's index whether it waits, directly or not, for any of these.
  IntPredicate dependsOn(List<Wait> causes) {
    return graph.reaches(causes.stream().mapToInt(Wait::index));
  }
}
