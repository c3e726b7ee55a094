package dev.gridlock.app.cli;

import dev.gridlock.app.job.SourceRoots;
import dev.gridlock.app.report.Answer;
import dev.gridlock.app.report.Json;
import dev.gridlock.app.report.JsonReport;
import dev.gridlock.app.report.PerfettoTrace;
import dev.gridlock.app.report.ProfileAnswer;
import dev.gridlock.app.report.SweepReport;
import dev.gridlock.app.report.TerminalReport;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.store.TraceFile;
import dev.gridlock.simulator.trace.Origin;
import dev.gridlock.simulator.trace.Trace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/// The options that say where a report goes.
final class OutputOptions {
  @Option(names = "--json", description = "Print one JSON document instead of text.")
  private boolean json;

  @Option(
      names = "--save",
      paramLabel = "FILE",
      description = "Save the trace, for any command to read again.")
  private @Nullable Path save;

  @Option(names = "--html", paramLabel = "FILE", description = "Also write a self-contained page.")
  private @Nullable Path html;

  @Option(
      names = "--perfetto",
      paramLabel = "FILE",
      description = "Also write the timeline, for ui.perfetto.dev.")
  private @Nullable Path perfetto;

  @Option(
      names = "--source",
      paramLabel = "DIR",
      description = "A folder with the job's source, for the page to quote.")
  private List<Path> sourceRoots = new ArrayList<>();

  @Mixin private final RedactOption redact = new RedactOption();

  private List<Path> inputs = List.of();

  /// Refuses, before any work is done, what could not or must not be written.
  ///
  /// @param inputs the paths that the command reads
  void check(List<Path> inputs) {
    this.inputs = inputs;
    for (Path root : sourceRoots) {
      if (!Files.isDirectory(root)) {
        throw new InputException("--source needs a folder, and " + root + " is none");
      }
    }
    if (redact.isOn() && save != null) {
      throw new InputException(
          "a saved trace cannot be redacted, since its diagnosis depends on the names; use --html");
    }
    for (Path input : inputs) {
      if (save != null && isSameFile(save, input)) {
        throw new InputException(
            save + " is an input of this command; choose another file to write to");
      }
    }
    OutputFile.TRACE.check(save);
    OutputFile.PAGE.check(html);
    OutputFile.TIMELINE.check(perfetto);
  }

  private static boolean isSameFile(Path one, Path other) {
    try {
      return Files.isSameFile(one, other);
    } catch (IOException _) {
      return false;
    }
  }

  @Nullable Path saveFile() {
    return save;
  }

  RedactOption redaction() {
    return redact;
  }

  boolean isJson() {
    return json;
  }

  Answer shown(Answer answer) {
    return redact.answer(answer);
  }

  /// Shows the answer, writes the files that were asked for, and returns the exit status.
  int deliver(Answer answer, Console console) {
    return deliver(answer, console, true);
  }

  int deliver(ProfileAnswer answer, Console console) {
    Trace trace = answer.trace();
    List<String> named =
        trace.origin() instanceof Origin.Captured origin ? origin.paths() : List.of();
    redact.know(
        trace.roster().hosts(),
        Stream.concat(named.stream(), trace.calls().files().values().stream()).toList());
    if (json) {
      redact.json(answer.json(), console.out());
    } else {
      redact.print(console.out(), answer::print);
    }
    console.flush();
    save(trace);
    if (html != null) {
      OutputFile.PAGE.write(html, out -> out.write(redact.page(answer.html())));
    }
    if (perfetto != null) {
      OutputFile.TIMELINE.write(perfetto, out -> PerfettoTrace.write(shown(Answer.of(trace)), out));
    }
    return ExitStatus.of(answer.report().verdict());
  }

  private void save(Trace trace) {
    if (save != null) {
      OutputFile.TRACE.check(save);
      TraceFile.save(trace, save);
    }
  }

  /// Refuses what only the trace of one layout can give.
  void checkForSweep() {
    if (save != null || perfetto != null) {
      throw new InputException(
          "--save and --perfetto take one layout, and these options name several");
    }
  }

  /// Shows a sweep, and returns the exit status.
  int deliver(SweepReport report, Console console) {
    return SweepCommand.deliver(report, json, false, html, redact, console);
  }

  /// Leaves out the text, for an answer that the user has seen already.
  int deliver(Answer answer, Console console, boolean withText) {

    Answer shown = shown(answer);
    // The report comes first: a file that cannot be written must not cost the user a long run.
    if (json) {
      Json.write(JsonReport.of(shown), console.out().writer());
    } else if (withText) {
      TerminalReport.print(shown, console.out());
    }
    console.flush();
    save(answer.trace());
    if (html != null) {
      OutputFile.PAGE.write(
          html, out -> out.write(redact.page(answer, SourceRoots.of(sourceRoots, inputs))));
    }
    if (perfetto != null) {
      OutputFile.TIMELINE.write(perfetto, out -> PerfettoTrace.write(shown, out));
    }
    return ExitStatus.of(answer.report().verdict());
  }
}
