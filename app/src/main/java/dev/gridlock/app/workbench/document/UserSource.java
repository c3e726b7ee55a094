package dev.gridlock.app.workbench.document;

import dev.gridlock.app.job.ExternalEditor;
import dev.gridlock.app.job.SourceRoots;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.views.picture.Labels;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javafx.beans.property.SimpleIntegerProperty;
import javafx.beans.value.ObservableValue;

/// Where the user keeps the source of a job, and what they edit it with.
public final class UserSource {
  private static final String FOR_JOB = "source.job.";
  private static final String FOR_FOLDER = "source.folder.";
  private static final String EDITOR = "editor";

  private final Settings settings;
  private List<Path> given = List.of();
  private final SimpleIntegerProperty choices = new SimpleIntegerProperty();

  public UserSource(Settings settings) {
    this.settings = settings;
  }

  /// The roots that the command line named, which hold for every job.
  public void give(List<Path> roots) {
    given = roots;
  }

  /// Changes whenever the user has located something.
  public ObservableValue<Number> choices() {
    return choices;
  }

  /// Those for a job. One that was located for another job counts if both ran in the same folder.
  public SourceRoots roots(Document job, String cited) {
    Stream<String> folders =
        IntStream.range(1, cited.length())
            .filter(at -> cited.startsWith("/") && cited.charAt(at) == '/')
            .mapToObj(at -> FOR_FOLDER + cited.substring(1, at) + "/");
    Stream<Path> located =
        Stream.concat(Stream.of(key(job)), folders).flatMap(key -> settings.paths(key).stream());
    return SourceRoots.of(Stream.concat(located, given.stream()).toList(), job.paths());
  }

  /// Remembers that the job's `cited` is this file.
  public void locate(Document job, String cited, Path file) {
    Map.Entry<String, Path> root =
        SourceRoots.rootOf(cited, file)
            .orElseThrow(
                () ->
                    new InputException(
                        "the job ran `"
                            + Labels.where(Location.of(cited, 0))
                            + "`, and this is `"
                            + file.getFileName()
                            + "`"));
    if (cited.startsWith("/") && !root.getKey().isEmpty()) {
      settings.set(FOR_FOLDER + root.getKey() + "/0", root.getValue());
    }
    addRoot(job, root.getValue());
  }

  public void addRoot(Document job, Path root) {
    settings.setPaths(
        key(job),
        Stream.concat(Stream.of(root), settings.paths(key(job)).stream()).distinct().toList());
    settings.save();
    choices.set(choices.get() + 1);
  }

  /// The user's command, or else that of an installed editor, or else empty.
  public String editor() {
    String chosen = settings.get(EDITOR, "");
    return chosen.isEmpty() ? ExternalEditor.installed() : chosen;
  }

  public void setEditor(String command) {
    settings.set(EDITOR, command);
    settings.save();
  }

  private static String key(Document job) {
    return FOR_JOB + job.paths() + ".";
  }
}
