package dev.gridlock.simulator.analysis;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.RankList;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.Comparator;
import java.util.Map;
import java.util.TreeMap;

/// Puts the order in which wildcards took their messages into words.
public final class OrderDescription {
  private static final int MOST_RANKS = 2;
  private static final int MOST_SENDERS = 6;

  private OrderDescription() {}

  /// "Here rank 0's wildcards at a.grid:5 take rank 2, then 1." Ranks that are at fault or wait for
  /// the fault come first.
  public static String of(Analysis analysis) {
    Calls calls = analysis.trace().calls();
    Map<Integer, IntArrayList> taken = new TreeMap<>();
    for (int call = 0; call < calls.size(); call++) {
      if ((calls.isWildcard(call) || calls.peer(call) == Calls.ANY_SOURCE)
          && sender(analysis, call) >= 0) {
        taken.computeIfAbsent(calls.rank(call), _ -> new IntArrayList()).add(call);
      }
    }
    if (taken.isEmpty()) {
      return "It depends on which request a wait returns first.";
    }
    RankList involved = analysis.report().culprits().with(analysis.report().victims());
    return taken.keySet().stream()
        .sorted(Comparator.comparing(rank -> !involved.contains(rank)))
        .limit(MOST_RANKS)
        .map(rank -> describe(analysis, requireNonNull(taken.get(rank))))
        .collect(joining("; ", "Here ", "."));
  }

  private static String describe(Analysis analysis, IntList wildcards) {
    Calls calls = analysis.trace().calls();
    CallSite site = calls.site(wildcards.getInt(0));
    return "rank "
        + calls.rank(wildcards.getInt(0))
        + "'s "
        + (wildcards.size() == 1 ? "wildcard" : "wildcards")
        + (site == null ? "" : " at " + site)
        + (wildcards.size() == 1 ? " takes" : " take")
        + " rank "
        + wildcards
            .intStream()
            .limit(MOST_SENDERS)
            .mapToObj(call -> Integer.toString(sender(analysis, call)))
            .collect(joining(", then "))
        + (wildcards.size() > MOST_SENDERS
            ? " and " + Words.number(wildcards.size() - MOST_SENDERS) + " more"
            : "");
  }

  private static int sender(Analysis analysis, int call) {
    Calls calls = analysis.trace().calls();
    int match = analysis.matching().matchOf(call);
    if (calls.state(call) == CallState.PLANNED || match == Matching.NONE) {
      return calls.peer(call);
    }
    int send = analysis.matching().calls(match)[0];
    return send == call || calls.state(send) == CallState.PLANNED ? Calls.NONE : calls.rank(send);
  }
}
