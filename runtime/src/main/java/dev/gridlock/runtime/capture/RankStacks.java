package dev.gridlock.runtime.capture;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Gatherers;

/// The stacks of a rank, and of its DataLoader workers by their process ids.
public record RankStacks(Rank rank, Stacks own, Map<Long, String> workers) {
  private static final int MAX_RANKS = 256;
  private static final int MAX_WORKERS = 16;
  private static final int AT_ONCE = 8;

  public static List<RankStacks> of(List<Rank> ranks) {
    return ranks.stream()
        .limit(MAX_RANKS)
        .gather(Gatherers.mapConcurrent(AT_ONCE, RankStacks::take))
        .toList();
  }

  private static RankStacks take(Rank rank) {
    Stacks own = Stacks.of(rank.process());
    Map<Long, String> workers = new TreeMap<>();
    if (own.text().contains("/dataloader.py")) {
      rank.process()
          .descendants()
          .filter(child -> Proc.isPython(child.pid()))
          .limit(MAX_WORKERS)
          .forEach(
              child ->
                  Stacks.ofPython(child)
                      .map(Stacks::text)
                      .filter(text -> text.contains("_worker_loop ("))
                      .ifPresent(text -> workers.put(child.pid(), text)));
    }
    return new RankStacks(rank, own, workers);
  }

  /// The texts that there are, by file names that start with `stem`.
  public Map<String, String> files(String stem) {
    Map<String, String> files = new HashMap<>();
    workers.forEach((pid, text) -> files.put(stem + ".worker" + pid + ".txt", text));
    if (!own.text().isEmpty()) {
      files.put(stem + ".txt", own.text());
    }
    return files;
  }
}
