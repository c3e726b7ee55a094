package dev.gridlock.diagnostics.rules;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.report.Note;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Observation;
import java.util.List;

/// Where nothing names a rank, says where the stacks differ, the rarest place first.
final class StackPlaces implements Rule {
  /// With more places than this, the ranks are simply at different points of a running program.
  private static final int MAX_PLACES = 4;

  @Override
  public List<Note> notes(RuleContext seen) {
    List<Observation> stacks =
        ValueGroups.latest(seen.all(FactType.STACK)).stream()
            .filter(stack -> stack.rank() >= 0)
            .toList();
    ValueGroups sides = ValueGroups.of(stacks, StackPlaces::place);
    if (seen.progressed()
        || !seen.analysis().report().culprits().isEmpty()
        || sides.count() < 2
        || sides.count() > MAX_PLACES) {
      return List.of();
    }
    List<String> places =
        sides.sides().stream()
            .map(
                side -> RuleContext.ranks(side).does("is", "are") + " in " + place(side.getFirst()))
            .toList();
    return List.of(
        new Note(
            "The stacks differ: "
                + Words.series(places, "and")
                + ". If they are the same a minute later, start there.",
            sides.sides().getFirst().getFirst().at()));
  }

  /// The user's own frame, and what it calls.
  private static String place(Observation stack) {
    if (stack.stack() == null) {
      return "an unknown place";
    }
    List<CallSite> frames = stack.stack().frames();
    CallSite own = stack.stack().own();
    int depth = frames.size() - own.frames().size();
    String called = depth == 0 ? "" : "`" + frames.get(depth - 1).function() + "` from ";
    return called
        + "`"
        + own.function()
        + "`"
        + (own.location().file().isEmpty() ? "" : " (" + own + ")");
  }
}
