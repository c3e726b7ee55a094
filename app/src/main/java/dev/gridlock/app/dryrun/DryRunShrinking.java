package dev.gridlock.app.dryrun;

import dev.gridlock.simulator.layout.Grid;
import dev.gridlock.simulator.layout.Layout;
import dev.gridlock.simulator.report.Finding;
import dev.gridlock.simulator.sweep.Shrinking;
import dev.gridlock.simulator.trace.DryRun;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/// Finds the smallest layout on which a real program shows the same finding.
public final class DryRunShrinking {
  private static final int MAX_RANKS = 64;
  private static final int MAX_RUNS = 200;

  /// The smallest run with the finding, if there is one of up to `searched` ranks.
  public record Result(Optional<DryRunResult> smallest, int searched) {}

  private DryRunShrinking() {}

  /// Tries one size after another, from two ranks.
  ///
  /// @param progress told the runs that are done, and the most that there can be
  public static Result smallest(
      DryRun original,
      Finding finding,
      DryRunOptions options,
      BiConsumer<Integer, Integer> progress) {
    List<Layout> layouts =
        IntStream.range(2, Math.min(MAX_RANKS + 1, original.layout().ranks()))
            .boxed()
            .flatMap(ranks -> Shrinking.layouts(original.layout(), ranks))
            .filter(layout -> isWorthTrying(original, layout))
            .limit(MAX_RUNS + 1)
            .toList();
    int runs = Math.min(MAX_RUNS, layouts.size());
    for (int done = 0; done < runs; done++) {
      progress.accept(done, runs);
      DryRunResult result = DryRunner.run(original.on(layouts.get(done)), options, null, _ -> {});
      if (result.answer().report().findings().stream()
          .anyMatch(found -> Shrinking.isSame(finding, found))) {
        return new Result(Optional.of(result), layouts.get(done).ranks());
      }
    }
    return new Result(
        Optional.empty(),
        runs < layouts.size()
            ? layouts.getLast().ranks() - 1
            : Math.min(MAX_RANKS, original.layout().ranks() - 1));
  }

  /// A program sees neither cliques, nor the shape of a grid that its command does not name.
  private static boolean isWorthTrying(DryRun original, Layout layout) {
    Grid grid = layout.grid();
    boolean shaped = !grid.isPlane() || DryRun.namesShape(original.command());
    boolean oneNodeAgain =
        layout.gpusPerNode() == layout.ranks() && original.layout().gpusPerNode() > layout.ranks();
    return layout.clique() == 0 && !oneNodeAgain && (shaped || grid.size(1) == 1);
  }
}
