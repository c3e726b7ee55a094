package dev.gridlock.views.picture;

import dev.gridlock.simulator.analysis.Wait;
import dev.gridlock.simulator.matching.Disagreement;
import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.views.replay.Moment;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/// Ranks `from` are in a call that ranks `to` have not joined, or make differently.
///
/// @param dispute how the former make it, or empty if the latter are only absent
record WaitLink(RankList from, RankList to, int call, String dispute) {
  static List<WaitLink> all(Moment moment) {
    List<WaitLink> links = new ArrayList<>();
    for (Wait wait : moment.waits()) {
      Disagreement dispute =
          moment.isEnd() ? moment.playback().matching().disagreement(wait.match()) : null;
      if (dispute != null) {
        addQuarrels(moment, wait, dispute, links);
      }
      addAbsence(wait, wait.missing(), links);
      addAbsence(wait, wait.late(), links);
    }
    return links;
  }

  private static void addAbsence(Wait wait, RankList absent, List<WaitLink> links) {
    if (!absent.isEmpty()) {
      links.add(new WaitLink(wait.waiting(), absent, wait.call(), ""));
    }
  }

  /// Each camp of a match waits for the next.
  private static void addQuarrels(
      Moment moment, Wait wait, Disagreement dispute, List<WaitLink> links) {
    Matching matching = moment.playback().matching();
    Calls calls = moment.trace().calls();
    Map<String, IntList> byStance = new LinkedHashMap<>();
    for (int call : matching.calls(wait.match())) {
      if (wait.waiting().contains(calls.rank(call))) {
        String stance =
            dispute == Disagreement.SHARES
                ? shares(moment, call)
                : dispute.stance(calls.signature(call));
        byStance
            .computeIfAbsent(Objects.toString(stance, "unknown"), _ -> new IntArrayList())
            .add(call);
      }
    }
    List<Map.Entry<String, IntList>> camps = List.copyOf(byStance.entrySet());
    List<RankList> ranks =
        camps.stream()
            .map(
                camp ->
                    RankList.of(camp.getValue().intStream().map(calls::rank).sorted().toArray()))
            .toList();
    for (int at = 0; camps.size() > 1 && at < camps.size(); at++) {
      String stance =
          dispute == Disagreement.OPERATION
              ? "on " + matching.communicator(wait.match()).name()
              : camps.get(at).getKey();
      links.add(
          new WaitLink(
              ranks.get(at),
              ranks.get((at + 1) % camps.size()),
              camps.get(at).getValue().getInt(0),
              stance));
    }
  }

  private static String shares(Moment moment, int call) {
    return moment.playback().isCulprit(moment.trace().calls().rank(call))
        ? "other shares"
        : "their shares";
  }
}
