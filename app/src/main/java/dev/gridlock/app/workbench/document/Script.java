package dev.gridlock.app.workbench.document;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gridlock.simulator.AtomicFile;
import dev.gridlock.simulator.scenario.code.Parameter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import javafx.beans.binding.Bindings;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.property.SimpleStringProperty;
import javafx.beans.property.StringProperty;
import javafx.beans.value.ObservableValue;
import org.jspecify.annotations.Nullable;

/// A scenario that is being edited: its text, its file, and how the user has set it up.
public final class Script {
  private static final String UNTITLED = "untitled.grid";
  private static final String TEMPLATE =
      """
      # Every rank runs this text. Edit it, and the verdict follows as you type.
      layout(grid="2x4", gpus_per_node=4)

      everyone = nccl_init(world)
      everyone.all_reduce(count=1024, dtype="float32")
      sync()
      """;

  private final StringProperty text;
  private final StringProperty name;

  /// The text as it was last read or written, with its own line ends.
  private final StringProperty stored;

  private final ObservableValue<Boolean> dirty;
  private final ObjectProperty<Overrides> overrides;
  private final ObjectProperty<Set<Integer>> breakpoints = new SimpleObjectProperty<>(Set.of());
  private final ObjectProperty<List<Parameter>> parameters = new SimpleObjectProperty<>(List.of());

  private @Nullable Path file;

  /// Without a `file`, the script is called `name` until it is saved.
  Script(@Nullable Path file, String name, String stored, Overrides overrides) {
    this.file = file;
    this.name = new SimpleStringProperty(name);
    this.stored = new SimpleStringProperty(stored);
    this.text = new SimpleStringProperty(editable(stored));
    this.overrides = new SimpleObjectProperty<>(overrides);
    dirty =
        Bindings.createBooleanBinding(
            () -> !text.get().equals(editable(this.stored.get())), text, this.stored);
  }

  static Script blank() {
    return new Script(null, UNTITLED, TEMPLATE, Overrides.NONE);
  }

  /// `base` is what the edits started from, so that a later change to the file is noticed.
  static Script recovered(@Nullable Path file, String base, String text) {
    Script script =
        file == null
            ? new Script(null, UNTITLED, "", Overrides.NONE)
            : new Script(file, file.getFileName().toString(), base, Overrides.NONE);
    script.text.set(text);
    return script;
  }

  /// Its lines end in a line feed alone, whatever the file's do.
  public StringProperty text() {
    return text;
  }

  /// The file's name, which is also the one in the locations of its calls.
  public ObservableValue<String> name() {
    return name;
  }

  String stored() {
    return stored.get();
  }

  public @Nullable Path file() {
    return file;
  }

  public ObservableValue<Boolean> dirty() {
    return dirty;
  }

  public ObjectProperty<Overrides> overrides() {
    return overrides;
  }

  public void override(UnaryOperator<Overrides> change) {
    Overrides changed = change.apply(overrides.get());
    if (!changed.equals(overrides.get())) {
      overrides.set(changed);
    }
  }

  /// What the text declared when it last ran.
  public ObservableValue<List<Parameter>> parameters() {
    return parameters;
  }

  void declare(List<Parameter> declared) {

    parameters.set(declared);
  }

  /// Line numbers, from 1.
  public ObjectProperty<Set<Integer>> breakpoints() {
    return breakpoints;
  }

  public void toggleBreakpoint(int line) {
    Set<Integer> lines = new HashSet<>(breakpoints.get());
    if (!lines.remove(line)) {
      lines.add(line);
    }
    breakpoints.set(Set.copyOf(lines));
  }

  /// Whether another program has changed the file since it was read or written here.
  public boolean hasChangedOnDisk() {
    return file != null
        && onDisk(file).filter(now -> !editable(now).equals(editable(stored.get()))).isPresent();
  }

  /// Takes the file's present text, in place of any edits.
  void reread() {
    if (file != null) {
      onDisk(file)
          .ifPresent(
              now -> {
                stored.set(now);
                text.set(editable(now));
              });
    }
  }

  public void saveAs(Path target) {
    String content = stored.get().contains("\r\n") ? text.get().replace("\n", "\r\n") : text.get();
    AtomicFile.write(target, out -> out.write(content.getBytes(UTF_8)));
    file = target.toAbsolutePath().normalize();
    stored.set(content);
    name.set(target.getFileName().toString());
  }

  private static Optional<String> onDisk(Path file) {
    try {
      return Optional.of(new String(Files.readAllBytes(file), UTF_8));
    } catch (IOException _) {
      return Optional.empty();
    }
  }

  private static String editable(String stored) {
    return stored.replace("\uFEFF", "").replace("\r\n", "\n").replace('\r', '\n');
  }
}
