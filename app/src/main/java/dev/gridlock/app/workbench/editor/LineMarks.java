package dev.gridlock.app.workbench.editor;

import dev.gridlock.app.workbench.document.Problem;
import dev.gridlock.simulator.report.Citation;
import dev.gridlock.simulator.report.Finding;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.views.replay.Mark;
import dev.gridlock.views.replay.Moment;
import dev.gridlock.views.replay.RankPosition;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// What the editor shows beside and under one line.
///
/// @param standing the ranks whose call is made on this line
/// @param calling the ranks that are inside a function which this line called
/// @param remark an error, or what a finding says about the line
record LineMarks(
    List<RankPosition> standing, List<RankPosition> calling, @Nullable Citation remark) {
  static final LineMarks NONE = new LineMarks(List.of(), List.of(), null);

  /// By line number. An error hides the rest, whose lines may have moved since.
  static Map<Integer, LineMarks> of(@Nullable Moment moment, @Nullable Problem problem) {
    Map<Integer, LineMarks> lines = new HashMap<>();
    if (problem != null) {
      Location at = problem.at();
      return at == null
          ? lines
          : Map.of(at.line(), NONE.remarking(new Citation(at, problem.message())));
    }
    if (moment == null) {
      return lines;
    }
    return of(moment, moment.places(), _ -> true);
  }

  /// For the one file of a job that `isHere` accepts. Ranks stand at their innermost own frame.
  static Map<Integer, LineMarks> of(
      Moment moment, List<RankPosition> places, Predicate<Location> isHere) {
    Map<Integer, LineMarks> lines = new HashMap<>();
    for (RankPosition place :
        places.stream().sorted(Comparator.comparing(RankPosition::mark)).toList()) {
      List<CallSite> frames = place.site() == null ? List.of() : place.site().own().frames();
      for (int depth = 0; depth < frames.size(); depth++) {
        Location at = frames.get(depth).location();
        if (isHere.test(at)) {
          lines.put(at.line(), lines.getOrDefault(at.line(), NONE).with(place, depth == 0));
        }
      }
    }
    if (moment.showsBlame()) {
      for (Finding finding : moment.playback().report().findings()) {
        finding.evidence().stream()
            .limit(1)
            .filter(first -> isHere.test(first.at()))
            .forEach(
                first ->
                    lines.put(
                        first.at().line(),
                        lines.getOrDefault(first.at().line(), NONE).remarking(first)));
      }
    }
    return lines;
  }

  /// Whose colour the line takes, if any.
  @Nullable Mark tint() {
    return remark != null ? Mark.CULPRIT : standing.isEmpty() ? null : standing.getFirst().mark();
  }

  private LineMarks with(RankPosition place, boolean innermost) {
    List<RankPosition> longer =
        Stream.concat((innermost ? standing : calling).stream(), Stream.of(place)).toList();
    return new LineMarks(innermost ? longer : standing, innermost ? calling : longer, remark);
  }

  private LineMarks remarking(Citation citation) {
    return new LineMarks(standing, calling, citation);
  }
}
