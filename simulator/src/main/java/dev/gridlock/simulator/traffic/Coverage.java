package dev.gridlock.simulator.traffic;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Origin;
import dev.gridlock.simulator.trace.Signature;
import dev.gridlock.simulator.trace.Trace;
import java.util.ArrayList;
import java.util.List;

/// What the record of a real job cannot tell about its traffic, or about other layouts.
public final class Coverage {
  public static final String PLACE_GAP =
      "The program asked where its ranks run, so it may make other calls on other nodes."
          + " Capture it on that layout, or model it as a scenario.";

  // The names of observations that the reader of capture files makes.
  private static final String RECORDED = "recorded";
  private static final String PAST_LOST = "past-lost";
  private static final String CALLS_UNFOLLOWED = "calls-unfollowed";
  private static final String ASKED_PLACE = "asked-place";

  private static final String BOUND = "Bytes and times are a lower bound: ";

  private Coverage() {}

  /// Whether the program's calls may depend on which ranks share a node.
  public static boolean askedPlace(Trace trace) {
    return observed(trace, ASKED_PLACE);
  }

  /// A sentence for each reason why counts fall short of what the job moved. Empty if they do not.
  public static List<String> uncounted(Trace trace) {
    if (trace.origin() instanceof Origin.Scripted) {
      return List.of();
    }
    List<String> gaps = new ArrayList<>();
    if (!observed(trace, RECORDED)) {
      gaps.add(BOUND + "logs and dumps need not hold every call of the run.");
    }
    if (observed(trace, PAST_LOST)) {
      gaps.add(BOUND + "only each rank's latest calls are kept, not the whole run.");
    }
    if (observed(trace, CALLS_UNFOLLOWED)) {
      gaps.add(BOUND + "some calls, or some ranks, are not followed.");
    }
    Calls calls = trace.calls();
    List<String> sizeless =
        calls.signatures().values().stream()
            .filter(Coverage::movesUncountedData)
            .map(signature -> "`" + signature.operation() + "`")
            .distinct()
            .toList();
    if (!sizeless.isEmpty()) {
      gaps.add(BOUND + "the data of " + Words.series(sizeless, "and") + " is not all counted.");
    }
    return gaps;
  }

  /// Must agree with what [Exchange] counts.
  private static boolean movesUncountedData(Signature call) {
    return call.sends() == null
        && switch (call.operation()) {
          case ALL_TO_ALL,
              SCATTER,
              GATHER,
              SEND,
              ALL_REDUCE,
              ALL_GATHER,
              REDUCE_SCATTER,
              BROADCAST,
              REDUCE ->
              call.count() < 0 || (call.count() > 0 && call.elementBytes() == 0);
          // The puts and gets on a window are not recorded.
          case SCAN, COLLECTIVE, NEIGHBOR_EXCHANGE, WINDOW_CREATE -> true;
          default -> false;
        };
  }

  private static boolean observed(Trace trace, String name) {
    return trace.observations().stream().anyMatch(observation -> observation.name().equals(name));
  }
}
