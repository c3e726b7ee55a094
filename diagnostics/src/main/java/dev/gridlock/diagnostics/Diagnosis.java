package dev.gridlock.diagnostics;

import static java.util.Objects.requireNonNull;

import dev.gridlock.diagnostics.capture.CaptureManifest;
import dev.gridlock.diagnostics.evidence.Evidence;
import dev.gridlock.diagnostics.input.CitedFile;
import dev.gridlock.diagnostics.input.Inputs;
import dev.gridlock.diagnostics.join.Attempts;
import dev.gridlock.diagnostics.join.Sources;
import dev.gridlock.diagnostics.log.Excerpts;
import dev.gridlock.diagnostics.rules.Rules;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.analysis.Analysis;
import dev.gridlock.simulator.report.Report;
import dev.gridlock.simulator.trace.Observation;
import dev.gridlock.simulator.trace.Origin;
import dev.gridlock.simulator.trace.Trace;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/// From what a job left behind to its trace, and from any trace to its report.
public final class Diagnosis {
  /// A capture keeps its report beside the evidence. The heading keeps it from being read as a log.
  public static final String REPORT_FILE = "report.txt";

  public static final String REPORT_HEADING = "Gridlock's report on this capture\n\n";

  private static final int MAX_NAMED_FILES = 5;

  private Diagnosis() {}

  /// Reads files, folders and archives, or standard input for the path `-`. Of several attempts at
  /// a job, the trace holds the first that went wrong.
  ///
  /// @throws InputException if a path does not exist, or nothing in the input is recognised
  /// @throws CancellationException if the thread is interrupted
  public static Trace read(List<Path> paths, Progress progress) {
    return join(Inputs.read(paths, new Readers(), progress), paths);
  }

  /// Whether anything under these paths is a job's evidence.
  public static boolean findsEvidenceIn(List<Path> paths) {
    return Inputs.read(paths, new Readers(), Progress.NONE).size() > 0;
  }

  static Trace join(Evidence evidence, List<Path> paths) {
    Origin origin = new Origin.Captured(paths.stream().map(Path::toString).toList());
    if (evidence.size() == 0) {
      throw new InputException(nothingRecognised(paths, evidence));
    }
    evidence.journals().forEach(manifest -> manifest.gaps().forEach(evidence::skip));
    List<Evidence> attempts = Attempts.split(evidence);
    Trace trace = null;
    // Whoever watches a capture asks about the launch that is stuck now.
    boolean stuck = evidence.journals().stream().anyMatch(CaptureManifest::stalled);
    for (int number = stuck ? attempts.size() - 1 : 0; number < attempts.size(); number++) {
      if (Thread.currentThread().isInterrupted()) {
        throw new CancellationException();
      }
      List<String> gaps = gaps(evidence);
      if (attempts.size() > 1) {
        gaps.addFirst(
            "The input holds "
                + attempts.size()
                + " attempts. This is attempt "
                + (number + 1)
                + ", from "
                + Attempts.start(attempts.get(number))
                + (stuck
                    ? " on: the one that is stuck."
                    : " on: the first that went wrong, or else the last."));
      }
      trace =
          Sources.join(attempts.get(number), origin, gaps, lines -> Excerpts.read(paths, lines));
      if (number + 1 < attempts.size() && !report(trace).findings().isEmpty()) {
        break;
      }
    }
    return requireNonNull(trace);
  }

  /// The wait analysis, and the rules over whatever was observed.
  public static Report report(Trace trace) {
    return report(trace, Analysis.of(trace));
  }

  public static Report report(Trace trace, Analysis analysis) {
    boolean observed =
        trace.observations().stream()
            .map(Observation::kind)
            .anyMatch(
                kind ->
                    kind == Observation.Kind.MESSAGE
                        || kind == Observation.Kind.IDENTITY
                        || kind == Observation.Kind.SETTING);
    return observed ? Rules.apply(trace, analysis) : analysis.report();
  }

  /// Opens a file that a citation names, unpacked, even inside an archive. The caller closes it.
  public static InputStream open(String file) throws IOException {
    return CitedFile.open(file);
  }

  private static List<String> gaps(Evidence evidence) {
    List<String> gaps =
        new ArrayList<>(
            brief(evidence.gaps(), more -> Words.count(more, "more file") + " could not be read."));
    // A capture keeps the job's output in any case.
    if (!evidence.foreign().isEmpty()
        && evidence.captureFiles().isEmpty()
        && evidence.journals().isEmpty()) {
      gaps.add(
          "Nothing of use was found in "
              + Words.series(
                  brief(evidence.foreign(), more -> Words.count(more, "more file")), "and")
              + ".");
    }
    return gaps;
  }

  private static List<String> brief(List<String> items, IntFunction<String> rest) {
    return items.size() <= MAX_NAMED_FILES + 1
        ? items
        : Stream.concat(
                items.stream().limit(MAX_NAMED_FILES),
                Stream.of(rest.apply(items.size() - MAX_NAMED_FILES)))
            .toList();
  }

  private static String nothingRecognised(List<Path> paths, Evidence evidence) {
    String where =
        paths.size() > 1
            ? "these paths"
            : paths.getFirst().toString().equals("-")
                ? "standard input"
                : paths.getFirst().toString();
    return "found no NCCL log, Flight Recorder dump, stack or RAS report in "
        + where
        + ". "
        + (evidence.gaps().isEmpty()
            ? "Run the job with NCCL_DEBUG=INFO and save its output."
            : evidence.gaps().getFirst());
  }
}
