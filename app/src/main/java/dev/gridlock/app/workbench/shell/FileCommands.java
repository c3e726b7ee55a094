package dev.gridlock.app.workbench.shell;

import dev.gridlock.app.workbench.document.Document;
import dev.gridlock.app.workbench.document.OpenedContent;
import dev.gridlock.app.workbench.document.Overrides;
import dev.gridlock.app.workbench.document.Script;
import dev.gridlock.app.workbench.document.Workspace;
import dev.gridlock.app.workbench.ui.Command;
import dev.gridlock.app.workbench.ui.Overlay;
import dev.gridlock.simulator.store.TraceFile;
import dev.gridlock.views.replay.Playback;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import javafx.stage.DirectoryChooser;
import javafx.stage.FileChooser;
import javafx.stage.Window;
import org.jspecify.annotations.Nullable;

/// Opening, saving and closing. Unsaved edits are never dropped without asking.
public final class FileCommands {
  private final Workspace workspace;
  private final Overlay overlay;

  public FileCommands(Workspace workspace, Overlay overlay) {
    this.workspace = workspace;
    this.overlay = overlay;
  }

  public Command create() {
    return Command.of("New scenario", "Shortcut+N", workspace::create);
  }

  public Command open() {
    return Command.of(
        "Open files…",
        "Shortcut+O",
        () ->
            openAll(
                chooser("Open a scenario, a trace, or a job's files")
                    .showOpenMultipleDialog(window())));
  }

  public Command openFolder() {
    return Command.of(
        "Open a folder…",
        "Shortcut+Shift+O",
        () -> {
          DirectoryChooser chooser = new DirectoryChooser();
          chooser.setTitle("Open the folder with a job's logs and dumps");
          File folder = chooser.showDialog(window());
          openAll(folder == null ? null : List.of(folder));
        });
  }

  public Command save() {
    return Command.of("Save", "Shortcut+S", () -> withScript(script -> save(script, () -> {})))
        .needing(workspace.script());
  }

  public Command saveAs() {
    return Command.of(
            "Save as…", "Shortcut+Shift+S", () -> withScript(script -> saveAs(script, () -> {})))
        .needing(workspace.script());
  }

  public Command saveTrace() {
    return Command.of("Save the trace…", "", this::writeTrace).needing(workspace.playback());
  }

  public Command reload() {
    return Command.of(
            "Read again from disk", "Shortcut+Shift+R", () -> workspace.withActive(this::reload))
        .needing(workspace.active());
  }

  public Command close() {
    return Command.of("Close", "Shortcut+W", () -> workspace.withActive(this::close))
        .needing(workspace.active());
  }

  /// Scenarios and saved traces open one by one; all other files, as the evidence of one job.
  public void openAll(@Nullable List<File> files) {
    if (files != null) {
      OpenedContent.group(files.stream().map(File::toPath).toList())
          .forEach(paths -> workspace.open(paths, Overrides.NONE));
    }
  }

  public void close(Document document) {
    whenSafe(document, () -> workspace.close(document));
  }

  /// Closes the documents with unsaved edits, asking about each, and goes on unless cancelled.
  public void settleAll(Runnable then) {
    Document unsaved =
        workspace.documents().stream().filter(Document::isDirty).findFirst().orElse(null);
    if (unsaved == null) {
      then.run();
    } else {
      whenSafe(
          unsaved,
          () -> {
            workspace.close(unsaved);
            settleAll(then);
          });
    }
  }

  /// Asks for a file to write, and writes it unless the user cancels.
  public boolean write(String title, String name, Consumer<Path> writer) {
    Path file = choose(title, name);
    return file != null && overlay.attempt("The file was not written", () -> writer.accept(file));
  }

  private @Nullable Path choose(String title, String name) {
    FileChooser chooser = chooser(title);
    chooser.setInitialFileName(name);
    File file = chooser.showSaveDialog(window());
    return file == null ? null : file.toPath();
  }

  private void reload(Document document) {
    whenSafe(document, document::reload);
  }

  private void whenSafe(Document document, Runnable then) {
    Script script = document.script().getValue();
    if (script == null || !document.isDirty()) {
      then.run();
      return;
    }
    workspace.active().set(document);
    overlay.ask(
        "Save your changes to " + script.name().getValue() + "?",
        "If you discard them, they cannot be brought back.",
        new Overlay.Answer("Save", () -> save(script, then)),
        new Overlay.Answer("Discard", then));
  }

  private void save(Script script, Runnable then) {
    Path file = script.file();
    if (file == null) {
      saveAs(script, then);
      return;
    }
    Runnable write =
        () -> {
          if (overlay.attempt("The scenario was not saved", () -> script.saveAs(file))) {
            then.run();
          }
        };
    if (script.hasChangedOnDisk()) {
      overlay.ask(
          script.name().getValue() + " has changed on disk",
          "Another program wrote to it after it was opened here.",
          new Overlay.Answer("Save as…", () -> saveAs(script, then)),
          new Overlay.Answer("Overwrite", write));
    } else {
      write.run();
    }
  }

  private void saveAs(Script script, Runnable then) {
    if (write("Save the scenario", script.name().getValue(), script::saveAs)) {
      then.run();
    }
  }

  private void writeTrace() {
    Playback playback = workspace.playback().getValue();
    Path file = choose("Save the trace", "job.trace");
    if (playback != null && file != null) {
      workspace.withActive(
          document -> document.save(file, () -> TraceFile.save(playback.trace(), file)));
    }
  }

  private void withScript(Consumer<Script> action) {
    Optional.ofNullable(workspace.script().getValue()).ifPresent(action);
  }

  private FileChooser chooser(String title) {
    FileChooser chooser = new FileChooser();
    chooser.setTitle(title);
    workspace.withActive(
        document ->
            document.paths().stream()
                .map(Path::getParent)
                .filter(folder -> folder != null && Files.isDirectory(folder))
                .findFirst()
                .ifPresent(folder -> chooser.setInitialDirectory(folder.toFile())));
    return chooser;
  }

  private Window window() {
    return overlay.getScene().getWindow();
  }
}
