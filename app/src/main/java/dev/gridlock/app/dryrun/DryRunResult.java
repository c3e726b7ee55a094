package dev.gridlock.app.dryrun;

import dev.gridlock.app.report.Answer;
import dev.gridlock.app.report.Json;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.engine.Replay;
import dev.gridlock.simulator.report.Report;
import dev.gridlock.simulator.sweep.Candidate;
import dev.gridlock.simulator.sweep.Outcome;
import dev.gridlock.simulator.sweep.Sweep;
import dev.gridlock.simulator.trace.Trace;
import dev.gridlock.simulator.traffic.TimeModel;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// What a dry run came to.
///
/// @param rejection what the program said, if it refused the layout
/// @param changes each file that it would have `created`, `changed` or `deleted`
public record DryRunResult(
    Trace trace, @Nullable String rejection, List<Map.Entry<Path, String>> changes) {
  private static final int MAX_NAMED_FILES = 8;

  public Answer answer() {
    Answer answer =
        Answer.of(trace)
            .with(
                "files",
                changes.stream()
                    .map(
                        change ->
                            Json.object(
                                "path", change.getKey().toString(), "change", change.getValue()))
                    .toList());
    if (rejection != null) {
      answer = answer.with("rejected", rejection);
    }
    List<String> files =
        changes.stream()
            .map(change -> change.getValue() + " " + Words.plain(change.getKey().toString()))
            .toList();
    return files.isEmpty()
        ? answer
        : answer.withRemark(
            "Your files are untouched. It would have "
                + Words.some(files, MAX_NAMED_FILES, "file")
                + ".");
  }

  /// Its row in a sweep. The verdict is the run's own; a replay of its calls gives the figures.
  public Outcome outcome(Report report, TimeModel model) {
    Candidate candidate = new Candidate(new Replay(trace), Candidate.layoutOf(trace));
    Outcome replayed = Sweep.outcome(candidate, model);
    return new Outcome(
        candidate,
        report.verdict(),
        report.findings().isEmpty() ? null : report.findings().getFirst().cause(),
        report.culprits(),
        replayed.figures(),
        replayed.fits(),
        rejection);
  }
}
