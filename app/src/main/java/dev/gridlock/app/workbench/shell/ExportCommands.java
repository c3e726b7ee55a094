package dev.gridlock.app.workbench.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gridlock.app.job.SourceRoots;
import dev.gridlock.app.report.Answer;
import dev.gridlock.app.report.HtmlReport;
import dev.gridlock.app.report.PerfettoTrace;
import dev.gridlock.app.report.ProfileAnswer;
import dev.gridlock.app.report.Redaction;
import dev.gridlock.app.workbench.document.Document;
import dev.gridlock.app.workbench.document.UserSource;
import dev.gridlock.app.workbench.document.Workspace;
import dev.gridlock.app.workbench.ui.Command;
import dev.gridlock.simulator.AtomicFile;
import dev.gridlock.views.replay.Playback;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javafx.beans.binding.Bindings;

/// Writes what `--html` and `--perfetto` write, for the active document.
public record ExportCommands(Workspace workspace, FileCommands files, UserSource source) {
  public Command page(boolean redacted) {
    return Command.of(
            redacted ? "Export the page, redacted…" : "Export the page…",
            "",
            () -> workspace.withActive(document -> page(document, redacted)))
        .needing(
            Bindings.createObjectBinding(
                () ->
                    workspace.profile().getValue() != null
                        ? workspace.profile().getValue()
                        : workspace.playback().getValue(),
                workspace.profile(),
                workspace.playback()));
  }

  public Command perfetto() {
    return Command.of(
            "Export the timeline for Perfetto…",
            "",
            () ->
                workspace.withActive(
                    document -> {
                      Answer answer = answer();
                      write(
                          document,
                          "gridlock.perfetto.json",
                          out -> PerfettoTrace.write(answer, out));
                    }))
        .needing(workspace.playback());
  }

  private void page(Document document, boolean redacted) {
    ProfileAnswer profile = document.profile().getValue();
    if (profile != null) {
      Redaction redaction = new Redaction();
      redaction.learnHosts(profile.trace().roster().hosts());
      redaction.learnFiles(document.paths().stream().map(Path::toString).toList());
      redaction.learnFiles(profile.trace().calls().files().values());
      write(
          document,
          "gridlock.html",
          out -> out.write(redacted ? redaction.page(profile.html()) : profile.html()));
      return;
    }
    Answer answer = answer();
    List<Path> folders =
        answer.report().findings().stream()
            .flatMap(finding -> finding.evidence().stream())
            .flatMap(cited -> source.roots(document, cited.at().file()).folders().stream())
            .distinct()
            .toList();
    write(
        document,
        "gridlock.html",
        out ->
            out.append(
                HtmlReport.of(
                    answer, new SourceRoots(folders), redacted ? new Redaction() : null)));
  }

  private Answer answer() {
    Playback playback = workspace.playback().getValue();
    return new Answer(playback.analysis(), playback.report(), List.of(), Map.of());
  }

  private interface Content {
    void writeTo(Writer out) throws IOException;
  }

  private void write(Document document, String name, Content content) {
    files.write(
        "Export",
        name,
        path ->
            document.save(
                path,
                () ->
                    AtomicFile.write(
                        path,
                        out -> {
                          try (Writer writer = new OutputStreamWriter(out, UTF_8)) {
                            content.writeTo(writer);
                          }
                        })));
  }
}
