package dev.gridlock.app.cli;

import dev.gridlock.app.Flags;
import dev.gridlock.app.job.SourceRoots;
import dev.gridlock.app.report.Answer;
import dev.gridlock.app.report.HtmlReport;
import dev.gridlock.app.report.Json;
import dev.gridlock.app.report.Redaction;
import dev.gridlock.app.report.Terminal;
import dev.gridlock.simulator.layout.Layout;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/// `--redact`. Whatever a command shows passes through here.
final class RedactOption {
  @Option(
      names = "--redact",
      description =
          "Replace names of hosts and users, addresses and folders, to publish the output.")
  private boolean on;

  private final Redaction redaction = new Redaction();

  /// For an error, which may come before the options are parsed.
  static RedactOption among(String[] arguments) {
    RedactOption option = new RedactOption();
    option.on =
        Stream.of(arguments).takeWhile(word -> !word.equals("--")).anyMatch("--redact"::equals);
    if (option.on) {
      option.redaction.learnFiles(Stream.of(arguments).toList());
    }
    return option;
  }

  boolean isOn() {
    return on;
  }

  /// Tells it of hosts and files that the output may name.
  void know(Collection<String> hosts, Collection<String> files) {
    if (on) {
      redaction.learnHosts(hosts);
      redaction.learnFiles(files);
    }
  }

  void know(Layout layout) {
    if (on) {
      redaction.learnHosts(layout);
    }
  }

  Answer answer(Answer answer) {
    return on ? redaction.answer(answer) : answer;
  }

  String text(String text) {
    return on ? redaction.text(text) : text;
  }

  /// A folder, as a word for the shell.
  String folder(Path folder) {
    return Flags.quoted(on ? redaction.file(folder.toString()) : folder.toString());
  }

  String page(Answer answer, SourceRoots sources) {
    return HtmlReport.of(answer, sources, on ? redaction : null);
  }

  String page(String html) {
    return on ? redaction.page(html) : html;
  }

  void json(Map<String, Object> document, Terminal out) {
    Json.write(on ? redaction.document(document) : document, out.writer());
  }

  void print(Terminal out, Consumer<Terminal> printing) {
    if (on) {
      StringWriter plain = new StringWriter();
      printing.accept(new Terminal(new PrintWriter(plain), false));
      redaction.text(plain.toString()).lines().forEach(out::line);
    } else {
      printing.accept(out);
    }
  }
}
