package dev.gridlock.views.picture;

import dev.gridlock.simulator.report.Finding;
import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.views.replay.CallSlots;
import dev.gridlock.views.replay.Divergence;
import dev.gridlock.views.replay.Playback;
import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/// Which ranks have a lane on the timeline, and which of them are pinned above the others.
final class LaneOrder {
  private static final int PINNED_CULPRITS = 2;
  private static final int PINNED_PEERS = 3;

  /// In rising order.
  final RankList ranks;

  final RankList pinned;

  /// For a lane that stands for several ranks, all of them.
  private final Map<Integer, RankList> folds = new HashMap<>();

  LaneOrder(Playback playback, TimelineOptions options) {
    RankList all =
        options.communicator() == Communicator.NONE
            ? RankList.range(0, playback.ranks())
            : RankList.of(
                playback.trace().communicators().get(options.communicator()).members().stream()
                    .sorted()
                    .toArray());
    ranks = options.folded() ? fold(playback, all) : all;
    pinned = options.pinned() ? parties(playback) : RankList.EMPTY;
  }

  /// The ranks that this one's lane stands for.
  RankList alike(int rank) {
    return folds.getOrDefault(rank, RankList.of(rank));
  }

  /// The row of the lane that stands for the rank, or -1.
  int row(int rank) {
    return ranks.indexOf(
        folds.entrySet().stream()
            .filter(fold -> fold.getValue().contains(rank))
            .map(Map.Entry::getKey)
            .findFirst()
            .orElse(rank));
  }

  private RankList fold(Playback playback, RankList all) {
    Calls calls = playback.trace().calls();
    CallSlots lanes = playback.lanes();
    Map<List<Object>, IntList> groups = new LinkedHashMap<>();
    for (int rank : all.toArray()) {
      long hash = 0;
      for (int slot = lanes.first(rank); slot < lanes.end(rank); slot++) {
        int call = lanes.call(slot);
        hash = HashCommon.mix(hash + calls.signatureNumber(call) + 1);
        hash =
            HashCommon.mix(
                hash
                    + 2L * calls.siteNumber(call)
                    + (calls.state(call) == CallState.COMPLETED ? 1 : 0));
      }
      groups
          .computeIfAbsent(List.of(hash, playback.end().mark(rank)), _ -> new IntArrayList())
          .add(rank);
    }
    groups.values().forEach(group -> folds.put(group.getInt(0), RankList.of(group.toIntArray())));
    return RankList.of(groups.values().stream().mapToInt(group -> group.getInt(0)).toArray());
  }

  /// Some culprits, and then some of the ranks that wait for them.
  private static RankList parties(Playback playback) {
    Divergence divergence = playback.divergence();
    if (divergence == null) {
      return RankList.EMPTY;
    }
    Finding finding = playback.report().findings().getFirst();
    IntStream peers =
        IntStream.concat(
            IntStream.of(playback.trace().calls().rank(divergence.call())),
            finding.victims().stream());
    return RankList.of(
        IntStream.concat(
                finding.culprits().stream().limit(PINNED_CULPRITS),
                peers.distinct().limit(PINNED_PEERS))
            .distinct()
            .toArray());
  }
}
