package dev.gridlock.app.workbench.document;

import dev.gridlock.simulator.report.Finding;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.views.paint.Target;
import dev.gridlock.views.replay.Moment;
import dev.gridlock.views.replay.Playback;
import dev.gridlock.views.replay.Seek;
import dev.gridlock.views.replay.Selection;
import java.util.List;

/// The one point in time and the one selection that all views share. They change together, so that
/// no view sees a selection from another trace.
public record ViewState(Moment moment, Selection selection) {
  /// The end of the trace, with the first finding selected.
  static ViewState atEndOf(Playback playback) {
    List<Finding> findings = playback.report().findings();
    return new ViewState(
        playback.end(),
        findings.isEmpty() ? Selection.NONE : selection(playback, findings.getFirst()));
  }

  /// A culprit, and the communicator on which it is awaited.
  public static Selection selection(Playback playback, Finding finding) {
    if (finding.culprits().isEmpty()) {
      return Selection.NONE;
    }
    int culprit = finding.culprits().get(0);
    int communicator =
        finding.victims().stream()
            .map(playback::stuckCall)
            .filter(call -> call != Calls.NONE)
            .map(playback.trace().calls()::communicator)
            .filter(number -> number != Communicator.NONE && !playback.isMemory(number))
            .filter(
                number -> playback.trace().communicators().get(number).members().contains(culprit))
            .findFirst()
            .orElse(Communicator.NONE);
    return Selection.of(RankList.of(culprit)).on(communicator);
  }

  public Playback playback() {
    return moment.playback();
  }

  /// A selected rank that was shown with its present call keeps up with its calls.
  ViewState at(int step) {
    Moment next = playback().at(step);
    int rank = selection.rank();
    boolean follows = rank >= 0 && selection.equals(moment.select(rank));
    return new ViewState(next, follows ? next.select(rank) : selection);
  }

  ViewState with(Target target) {
    return switch (target) {
      case Selection chosen -> new ViewState(moment, chosen);
      case Seek(int step) -> at(step);
      default -> this;
    };
  }
}
