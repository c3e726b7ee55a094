package dev.gridlock.simulator.ordering;

import static java.util.Objects.requireNonNull;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.report.Basis;
import dev.gridlock.simulator.report.Candidate;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Citation;
import dev.gridlock.simulator.trace.Access;
import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Ending;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.RankState;
import dev.gridlock.simulator.trace.Trace;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/// The finding for a kernel whose threads wait in a barrier that other threads never come to.
public final class StuckBarriers {
  private StuckBarriers() {}

  public static Optional<Candidate> in(Trace trace) {
    if (trace.ending() != Ending.STOPPED || !trace.hasAccesses()) {
      return Optional.empty();
    }
    RankList ranks =
        RankList.of(
            trace.roster().ranksThatAre(RankState.BLOCKED).stream()
                .filter(rank -> !barriers(trace, rank).isEmpty())
                .toArray());
    if (ranks.isEmpty()) {
      return Optional.empty();
    }
    Calls calls = trace.calls();
    Threads threads = new Threads(trace);
    List<Integer> stuck = new ArrayList<>(barriers(trace, ranks.get(0)));
    stuck.sort(Comparator.comparingInt(threads::of));
    Map<Integer, Citation> places = new LinkedHashMap<>();
    for (int call : stuck) {
      places.putIfAbsent(
          calls.siteNumber(call),
          new Citation(
              requireNonNull(calls.site(call)).location(), threads.name(call) + " waits here"));
    }
    Access shape = threads.access(threads.launch(stuck.getFirst()));
    int ended = shape.block() * shape.thread() - stuck.size();
    return Optional.of(
        new Candidate(
            Cause.MISSING_PARTICIPANT,
            Basis.CALLS,
            Set.of(),
            "On %s, not every thread of a kernel comes to the %s that others wait in."
                .formatted(ranks.named(), calls.operation(stuck.getFirst())),
            ranks,
            trace.roster().hostsOf(ranks),
            trace.roster().ranksThatAre(RankState.BLOCKED).without(ranks),
            List.copyOf(places.values()),
            ended == 0
                ? List.of()
                : List.of(
                    "On rank %d, %s of %s already ended."
                        .formatted(
                            ranks.get(0),
                            Words.number(ended),
                            Words.count((long) shape.block() * shape.thread(), "thread")
                                + (ended == 1 ? " has" : " have"))),
            "Let every block make the same barriers in the same order, outside any condition on its block or thread."));
  }

  /// The rank's pending barriers, unless one of its threads waits for a signal, which explains
  /// them.
  private static IntList barriers(Trace trace, int rank) {
    IntList barriers = new IntArrayList();
    for (int position = 0; position < trace.callCount(rank); position++) {
      int call = trace.call(rank, position);
      if (trace.calls().state(call) == CallState.PENDING) {
        switch (trace.calls().operation(call)) {
          case WAIT_SIGNAL -> {
            return IntList.of();
          }
          case BLOCK_BARRIER, GRID_BARRIER -> barriers.add(call);
          default -> {}
        }
      }
    }
    return barriers;
  }
}
