package dev.gridlock.diagnostics.rules;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import dev.gridlock.diagnostics.stacks.StackPosition;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.analysis.Wait;
import dev.gridlock.simulator.report.Basis;
import dev.gridlock.simulator.report.Candidate;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Citation;
import dev.gridlock.simulator.report.Doubt;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Signature;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// All members have entered a collective whose arguments are not on record, and a few came to it
/// from another line of the program than the rest.
final class DifferentCallSites implements Rule {
  @Override
  public List<Candidate> candidates(RuleContext job) {
    Calls calls = job.trace().calls();
    for (Wait wait : job.stopped() ? job.analysis().waits().all() : List.<Wait>of()) {
      int[] made = job.analysis().matching().calls(wait.match());
      // A root and the other members often call from different lines.
      if (!wait.missing().isEmpty()
          || IntStream.of(made)
              .anyMatch(call -> calls.stack(call) == null || calls.peer(call) != Calls.NONE)
          || IntStream.of(made)
              .allMatch(
                  call ->
                      calls.signature(call).count() != Signature.UNKNOWN
                          || calls.operation(call).hasRoot())) {
        continue;
      }
      List<List<Integer>> places =
          IntStream.of(made)
              .boxed()
              .collect(groupingBy(call -> position(calls, call).key()))
              .values()
              .stream()
              .sorted(Comparator.comparingInt(List::size))
              .toList();
      if (places.size() > 1 && 2 * places.getLast().size() > made.length) {
        return List.of(candidate(job, places));
      }
    }
    return List.of();
  }

  private static StackPosition position(Calls calls, int call) {
    return StackPosition.of(requireNonNull(calls.stack(call)));
  }

  private static Candidate candidate(RuleContext job, List<List<Integer>> places) {
    Calls calls = job.trace().calls();
    RankList odd =
        RankList.sorted(
            IntArrayList.toList(
                places.subList(0, places.size() - 1).stream()
                    .flatMap(List::stream)
                    .mapToInt(calls::rank)));
    List<Citation> evidence =
        Stream.of(places.getFirst(), places.getLast())
            .map(
                place ->
                    new Citation(
                        requireNonNull(calls.site(place.getFirst())).location(),
                        RankList.sorted(IntArrayList.toList(place.stream().mapToInt(calls::rank)))
                                .does("waits", "wait")
                            + " here"))
            .toList();
    return job.candidate(
        Cause.COLLECTIVE_MISMATCH,
        Basis.POSITIONS,
        Set.of(Doubt.INFERRED_CAUSE),
        Words.capitalised(odd.does("waits", "wait"))
            + " in "
            + position(calls, places.getFirst().getFirst())
            + ", and the other ranks in "
            + position(calls, places.getLast().getFirst())
            + ".",
        odd,
        job.trace().roster().hostsOf(odd),
        evidence,
        "Make all ranks take the same path through the program's collectives.");
  }
}
