package dev.gridlock.app.workbench.document;

import dev.gridlock.simulator.AtomicFile;
import dev.gridlock.simulator.InputException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javafx.application.Platform;
import org.jspecify.annotations.Nullable;
import org.tinylog.Logger;

/// Keeps a copy of every unsaved scenario on disk, so that a crash loses no edit.
final class Drafts {
  private static final String SUFFIX = ".draft";

  /// Edits that an earlier workbench left behind.
  ///
  /// @param file null for a scenario that was never saved
  /// @param base the file's text when the edits began; empty if that is not known
  record Draft(Path store, @Nullable Path file, String base, String text) {}

  private final @Nullable Path folder;
  private final Consumer<String> onFailure;
  private final Map<Script, Path> stores = new HashMap<>();
  private final ExecutorService writer =
      Executors.newSingleThreadExecutor(Thread.ofPlatform().daemon().name("drafts").factory());

  /// Touched only by the writer.
  private boolean failed;

  /// `onFailure` is told, on the UI thread, when a copy could not be written.
  Drafts(Settings settings, Consumer<String> onFailure) {
    Path base = settings.folder();
    this.folder = base == null ? null : base.resolve("drafts");
    this.onFailure = onFailure;
  }

  /// From now on, the script has a copy whenever it has unsaved edits.
  void follow(Script script) {
    if (folder != null) {
      stores.put(script, folder.resolve(UUID.randomUUID() + SUFFIX));
      script.text().subscribe(() -> update(script));
      script.dirty().subscribe(_ -> update(script));
    }
  }

  void discard(Script script) {
    Path store = stores.remove(script);
    if (store != null) {
      later(() -> Files.deleteIfExists(store));
    }
  }

  /// Deletes a draft once the script that took it over has its own copy.
  void retire(Draft draft) {
    later(
        () -> {
          if (!failed) {
            Files.deleteIfExists(draft.store());
          }
        });
  }

  /// The drafts of workbenches that no longer run.
  List<Draft> abandoned() {
    if (folder == null || !Files.isDirectory(folder)) {
      return List.of();
    }
    try (Stream<Path> files = Files.list(folder)) {
      return files
          .filter(f -> f.toString().endsWith(SUFFIX))
          .sorted()
          .flatMap(Drafts::read)
          .toList();
    } catch (IOException e) {
      onFailure.accept(InputException.cannot("read", folder, e).getMessage());
      return List.of();
    }
  }

  /// Waits for what is still being written.
  void close() {
    writer.close();
  }

  private void update(Script script) {
    Path store = stores.get(script);
    if (store == null) {
      return;
    }
    if (!script.dirty().getValue()) {
      later(() -> Files.deleteIfExists(store));
      return;
    }
    Properties draft = new Properties();
    draft.setProperty("owner", identity(ProcessHandle.current()));
    draft.setProperty("file", Objects.toString(script.file(), ""));
    draft.setProperty("base", script.stored());
    draft.setProperty("text", script.text().get());
    later(
        () -> {
          Files.createDirectories(store.getParent());
          AtomicFile.write(store, out -> draft.store(out, "Unsaved edits"));
        });
  }

  private static Stream<Draft> read(Path store) {
    Properties draft = new Properties();
    try (InputStream in = Files.newInputStream(store)) {
      draft.load(in);
      String owner = draft.getProperty("owner", "");
      String file = draft.getProperty("file", "");
      String text = draft.getProperty("text");
      return text == null || isAlive(owner)
          ? Stream.empty()
          : Stream.of(
              new Draft(
                  store,
                  file.isEmpty() ? null : Path.of(file),
                  draft.getProperty("base", ""),
                  text));
    } catch (IOException | IllegalArgumentException e) {
      Logger.warn("the draft {} cannot be read: {}", store, e.getMessage());
      return Stream.empty();
    }
  }

  private static boolean isAlive(String owner) {
    return ProcessHandle.of(Long.parseLong(owner.split(" ", -1)[0]))
        .filter(process -> identity(process).equals(owner))
        .isPresent();
  }

  /// Process ids are reused, so the start time goes with the id.
  private static String identity(ProcessHandle process) {
    return process.pid() + " " + process.info().startInstant().map(Object::toString).orElse("");
  }

  private interface Write {
    void run() throws IOException;
  }

  private void later(Write write) {
    writer.execute(
        () -> {
          try {
            write.run();
          } catch (IOException | InputException e) {
            if (!failed) {
              Platform.runLater(() -> onFailure.accept(String.valueOf(e.getMessage())));
            }
            failed = true;
          }
        });
  }
}
