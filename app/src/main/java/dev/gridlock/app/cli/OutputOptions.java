package dev.gridlock.app.cli;

import dev.gridlock.app.report.Answer;
import dev.gridlock.app.report.HtmlReport;
import dev.gridlock.app.report.Json;
import dev.gridlock.app.report.JsonReport;
import dev.gridlock.app.report.PerfettoTrace;
import dev.gridlock.app.report.Redaction;
import dev.gridlock.app.report.TerminalReport;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.store.TraceFile;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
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
      names = "--redact",
      description =
          "Replace host names, addresses and folders in the report, the page and the timeline.")
  private boolean redact;

  @Nullable Path saveFile() {
    if (redact && save != null) {
      throw new InputException(
          "a saved trace cannot be redacted, since its diagnosis depends on the names; use --html");
    }
    return save;
  }

  boolean isJson() {
    return json;
  }

  Answer shown(Answer answer) {
    return redact ? Redaction.of(answer) : answer;
  }

  /// Shows the answer, writes the files that were asked for, and returns the exit status.
  int deliver(Answer answer, Console console) {
    return deliver(answer, console, true);
  }

  /// Leaves out the text, for an answer that the user has seen already.
  int deliver(Answer answer, Console console, boolean withText) {
    Path traceFile = saveFile();
    Answer shown = shown(answer);
    // The report comes first: a file that cannot be written must not cost the user a long run.
    if (json) {
      Json.write(JsonReport.of(shown), console.out().writer());
    } else if (withText) {
      TerminalReport.print(shown, console.out());
    }
    console.flush();
    if (traceFile != null) {
      TraceFile.save(
          answer.trace(), OutputTargets.checked(traceFile, OutputTargets.inputsOf(answer.trace())));
    }
    if (html != null) {
      OutputTargets.write(
          html, OutputTargets.inputsOf(answer.trace()), out -> out.write(HtmlReport.of(shown)));
    }
    if (perfetto != null) {
      OutputTargets.write(
          perfetto, OutputTargets.inputsOf(answer.trace()), out -> PerfettoTrace.write(shown, out));
    }
    return ExitStatus.of(answer.report().verdict());
  }
}
