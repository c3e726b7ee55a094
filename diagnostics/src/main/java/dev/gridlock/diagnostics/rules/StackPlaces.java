package dev.gridlock.diagnostics.rules;

import static java.util.Objects.requireNonNull;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.diagnostics.stacks.FrameTable;
import dev.gridlock.diagnostics.stacks.StackPosition;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.report.Note;
import dev.gridlock.simulator.trace.Observation;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/// Where nothing names a rank, says where the stacks differ, the rarest place first.
final class StackPlaces implements Rule {
  /// With more places than this, the ranks are simply at different points of a running program.
  private static final int MAX_PLACES = 4;

  @Override
  public List<Note> notes(RuleContext job) {
    if (job.progressed()) {
      return List.of();
    }
    Map<Integer, Observation> latest = new TreeMap<>();
    Stream.concat(job.all(FactType.EXCEPTION).stream(), job.all(FactType.STACK).stream())
        .filter(
            each ->
                each.rank() >= 0
                    && each.stack() != null
                    && StackPosition.of(each.stack()).activity() != FrameTable.Activity.HELPER)
        .forEach(each -> latest.put(each.rank(), each));
    ValueGroups places = ValueGroups.of(latest.values(), each -> position(each).key().toString());
    if (places.count() < 2 || places.count() > MAX_PLACES) {
      return List.of();
    }
    List<String> sentences =
        places.sides().stream()
            .map(
                side ->
                    RuleContext.ranks(side).does("is", "are") + " in " + position(side.getFirst()))
            .toList();
    return List.of(
        new Note(
            "The stacks differ: "
                + Words.series(sentences, "and")
                + (job.stopped()
                    ? ". A rank at an earlier line has made a call too many, or waits for one that skipped it."
                    : ". If they are the same a minute later, start there."),
            places.sides().getFirst().getFirst().at()));
  }

  private static StackPosition position(Observation stack) {
    return StackPosition.of(requireNonNull(stack.stack()));
  }
}
