package dev.gridlock.app.dryrun;

import dev.gridlock.runtime.dryrun.Hub;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.trace.RankList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/// Tells from what its ranks have said how a PyTorch job has ended.
record TorchEnds(List<Hub.Remark> remarks, int size) {
  private static final int MAX_NAMED_LINES = 5;

  private List<Hub.Remark> of(String... kinds) {
    return remarks.stream().filter(remark -> Set.of(kinds).contains(remark.kind())).toList();
  }

  /// What the script said, if every rank raised an error of its own before the first step.
  Optional<String> rejection() {
    return of("refused").stream()
        .findFirst()
        .filter(_ -> of("refused").size() == size)
        .map(remark -> Words.plain(remark.text()));
  }

  boolean hasErrors() {
    return !of("refused", "failed").isEmpty();
  }

  /// Whether one of the ranks that have ended did so without a word, as by a signal.
  boolean hasCrash(RankList ended) {
    return remarks.size() - of("made-up").size() < ended.size();
  }

  /// Why nothing can be said, if the first error is the dry run's fault and not the script's.
  Optional<String> excuse() {
    return of("refused", "failed", "doubtful", "unsupported").stream()
        .findFirst()
        .filter(first -> first.kind().equals("doubtful") || first.kind().equals("unsupported"))
        .map(
            first ->
                "Rank "
                    + first.rank()
                    + " stopped on "
                    + Words.plain(first.text())
                    + ". "
                    + (first.kind().equals("doubtful")
                        ? "With real values that may not happen."
                        : "It needs something that this dry run lacks, and may be fine on the cluster."));
  }

  Optional<String> madeUpGap() {
    List<String> lines =
        of("made-up").stream()
            .map(remark -> Words.plain(remark.text()))
            .distinct()
            .sorted()
            .toList();
    return lines.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "A made-up value steered the program at "
                + Words.some(lines, MAX_NAMED_LINES, "line")
                + ". Large tensors are not computed, so on the cluster ranks may go another way there.");
  }
}
