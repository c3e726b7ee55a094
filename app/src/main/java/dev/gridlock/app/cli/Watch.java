package dev.gridlock.app.cli;

import dev.gridlock.app.Flags;
import dev.gridlock.app.report.Answer;
import dev.gridlock.app.report.Terminal;
import dev.gridlock.app.report.TerminalReport;
import dev.gridlock.diagnostics.Diagnosis;
import dev.gridlock.diagnostics.Progress;
import dev.gridlock.diagnostics.capture.CaptureFolder;
import dev.gridlock.diagnostics.capture.CaptureManifest;
import dev.gridlock.diagnostics.capture.SourceLine;
import dev.gridlock.runtime.capture.CapturedJob;
import dev.gridlock.runtime.capture.Snapshot;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.report.Verdict;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CancellationException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tinylog.Logger;

/// Watches a captured job: raises the alarm when nothing progresses, and clears it again.
final class Watch {
  private static final long FASTEST_LOOK_MILLIS = 50;
  private static final long SLOWEST_LOOK_MILLIS = 2000;
  private static final long LOADING_PAGES = 256;

  private final CapturedJob job;
  private final Path folder;
  private final List<String> gaps;
  private final OutputOptions output;
  private final Console console;
  private List<SourceLine> lines = List.of();
  private volatile @Nullable Snapshot alarm;
  private volatile boolean interrupted;

  Watch(CapturedJob job, Path folder, List<String> gaps, OutputOptions output, Console console) {
    this.job = job;
    this.folder = folder;
    this.gaps = gaps;
    this.output = output;
    this.console = console;
  }

  /// Returns the exit status.
  int run(Duration timeout, boolean kill) {
    job.passSignals(this::beforeInterrupt);
    record(null);
    try {
      return watch(timeout, kill);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
  }

  private int watch(Duration timeout, boolean kill) throws InterruptedException {
    Duration pause =
        Duration.ofMillis(
            Math.clamp(timeout.toMillis() / 10, FASTEST_LOOK_MILLIS, SLOWEST_LOOK_MILLIS));
    CaptureFolder.Pulse last = CaptureFolder.pulse(folder);
    long printed = 0;
    long loaded = 0;
    long since = System.nanoTime();
    Answer shown = null;
    while (true) {
      OptionalInt status = job.await(pause);
      if (status.isPresent()) {
        return conclude(status.getAsInt(), shown);
      }
      CaptureFolder.Pulse pulse = CaptureFolder.pulse(folder);
      // A stuck job often keeps printing that it is stuck.
      boolean progressed =
          pulse.progress() != last.progress() || (!pulse.waiting() && job.outputBytes() != printed);
      // Python can take minutes to import its packages, without a call or a word.
      long resident = pulse.headers().isEmpty() ? job.residentPages() : 0;
      if (resident > loaded + LOADING_PAGES) {
        loaded = resident;
        progressed = true;
      }
      last = pulse;
      printed = job.outputBytes();
      if (progressed) {
        since = System.nanoTime();
        shown = null;
        clearAlarm();
      } else if (alarm == null && !interrupted && System.nanoTime() - since >= timeout.toNanos()) {
        Snapshot snapshot =
            Snapshot.take(
                job,
                pulse.headers().stream()
                    .map(header -> (long) header.pid())
                    .collect(Collectors.toSet()));
        // Looking takes a while, and a job that has moved meanwhile must not be killed.
        if (CaptureFolder.pulse(folder).progress() != pulse.progress()
            || job.await(Duration.ZERO).isPresent()) {
          snapshot.discard();
          continue;
        }
        alarm = snapshot;
        say(
            console,
            "Nothing has progressed for " + Words.duration(timeout.toMillis() / 1e3) + ".");
        shown = diagnose(null);
        show(shown);
        // All ranks are through with their calls, so what goes on now is no hang of theirs.
        if (kill && (shown == null || shown.report().verdict() != Verdict.HEALTHY)) {
          return end(shown);
        }
        say(console, "The job runs on, in case it is only slow. Ctrl-C ends it.");
      }
    }
  }

  private void clearAlarm() {
    Snapshot snapshot = alarm;
    if (snapshot != null && !interrupted) {
      alarm = null;
      snapshot.discard();
      folder.resolve(Diagnosis.REPORT_FILE).toFile().delete();
      record(null);
      say(console, "The job is making progress again: it was slow, not stuck.");
    }
  }

  private void beforeInterrupt() {
    if (alarm != null && !interrupted) {
      keepEvidence();
    }
    interrupted = true;
  }

  private void keepEvidence() {
    CaptureFolder.freeze(folder);
    job.stopKeepingOutput();
  }

  private int end(@Nullable Answer answer) throws InterruptedException {
    keepEvidence();
    job.kill();
    say(console, "Ended the job. " + whereToLook());
    deliver(answer);
    return answer == null || answer.report().findings().isEmpty()
        ? ExitStatus.of(Verdict.INCONCLUSIVE)
        : ExitStatus.of(Verdict.HANG);
  }

  private int conclude(int status, @Nullable Answer shown) {
    if (status == 0) {
      clearAlarm();
    }
    Answer answer = alarm != null && interrupted ? shown : diagnose(interrupted ? null : status);
    if (alarm == null || !interrupted) {
      show(answer);
    }
    say(console, whereToLook());
    deliver(answer);
    return answer != null && answer.report().verdict() == Verdict.HANG
        ? ExitStatus.of(Verdict.HANG)
        : status;
  }

  private String whereToLook() {
    return "To see it again: `gridlock open " + Flags.quoted(folder.toString()) + "`.";
  }

  private void record(@Nullable Integer status) {
    lines = CaptureFolder.sourceLines(folder, lines);
    List<String> all =
        Stream.concat(
                gaps.stream(),
                Stream.ofNullable(alarm).flatMap(snapshot -> snapshot.gaps().stream()))
            .toList();
    attempt(() -> CaptureManifest.of(status, alarm != null, interrupted, all, lines).write(folder));
  }

  private @Nullable Answer diagnose(@Nullable Integer status) {
    record(status);
    try {
      return Answer.of(Diagnosis.read(List.of(folder), Progress.NONE));
    } catch (InputException e) {
      say(console, Words.capitalised(String.valueOf(e.getMessage())));
      return null;
    } catch (RuntimeException | OutOfMemoryError e) {
      // The job must not lose its output and its watcher over this.
      Logger.debug(e);
      say(
          console,
          "The diagnosis failed ("
              + e
              + "). The evidence is saved; try `gridlock diagnose` on it.");
      return null;
    }
  }

  private void show(@Nullable Answer answer) {
    if (answer != null) {
      TerminalReport.print(output.shown(answer), console.err());
      console.flush();
      attempt(
          () ->
              OutputTargets.write(
                  folder.resolve(Diagnosis.REPORT_FILE),
                  List.of(),
                  out -> {
                    out.write(Diagnosis.REPORT_HEADING);
                    TerminalReport.print(answer, new Terminal(new PrintWriter(out), false));
                  }));
    }
  }

  private void deliver(@Nullable Answer answer) {
    if (answer != null) {
      attempt(() -> output.deliver(answer, console, false));
    }
  }

  /// Trouble with a file must neither end the watch nor change the job's exit status.
  private void attempt(Runnable writing) {
    try {
      writing.run();
    } catch (InputException e) {
      say(console, Words.capitalised(e.getMessage() + "."));
    }
  }

  static void say(Console console, String sentences) {
    console.err().paragraph(Terminal.Style.BOLD, "gridlock: ", Terminal.Style.PLAIN, sentences, 2);
    console.flush();
  }
}
