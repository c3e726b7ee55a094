package dev.gridlock.simulator.analysis;

import dev.gridlock.simulator.report.RankGroup;
import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.RankState;
import dev.gridlock.simulator.trace.Trace;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// Gathers the ranks that stand at the same place.
final class RankGroups {
  private record Place(
      RankState state, @Nullable Operation operation, String communicator, int site) {}

  private RankGroups() {}

  /// Ordered by their lowest rank.
  static List<RankGroup> of(Trace trace, InFlightCalls inFlight) {
    Map<Place, IntArrayList> places = new LinkedHashMap<>();
    for (int rank = 0; rank < trace.roster().size(); rank++) {
      places.computeIfAbsent(place(trace, inFlight, rank), _ -> new IntArrayList()).add(rank);
    }
    List<RankGroup> groups = new ArrayList<>();
    places.forEach(
        (place, ranks) ->
            groups.add(
                new RankGroup(
                    RankList.of(ranks.toIntArray()),
                    place.state(),
                    place.operation(),
                    place.communicator(),
                    place.site() == Calls.NONE
                        ? null
                        : trace.calls().sites().get(place.site()).own())));
    return groups;
  }

  private static Place place(Trace trace, InFlightCalls inFlight, int rank) {
    Calls calls = trace.calls();
    RankState state = trace.roster().state(rank);
    int call = state == RankState.BLOCKED ? inFlight.blockingCall(rank) : Calls.NONE;
    for (int position = trace.callCount(rank) - 1;
        call == Calls.NONE && position >= 0 && state == RankState.BLOCKED;
        position--) {
      // It waits for no one that is known, as when only a stack shows where it stands.
      call =
          calls.state(trace.call(rank, position)) == CallState.PENDING
              ? trace.call(rank, position)
              : Calls.NONE;
    }
    if (call == Calls.NONE) {
      return new Place(state, null, "", Calls.NONE);
    }
    String communicator =
        calls.communicator(call) == Communicator.NONE ? "" : trace.communicatorOf(call).name();
    return new Place(state, calls.operation(call), communicator, calls.siteNumber(call));
  }
}
