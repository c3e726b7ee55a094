package dev.gridlock.diagnostics.stacks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.gridlock.diagnostics.input.JsonRecord;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Operation;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// What the frames of MPI, NCCL, PyTorch and the frameworks on top of it mean, from `frames.json`.
public final class FrameTable {
  /// What a thread does that stands in a frame.
  public enum Activity {
    /// The frame only tells what the calls inside it are for.
    NONE,
    /// The process is no rank, but a launcher or a worker of a DataLoader.
    HELPER,
    CREATION,
    COLLECTIVE,
    /// It waits for partners that a stack cannot show.
    MESSAGE,
    /// A backward pass, which under DDP ends by waiting for the gradients of all ranks.
    GRADIENTS,
    /// It waits for its GPU, where a collective may be queued.
    GPU_WAIT,
    /// It waits for no other rank.
    LOCAL
  }

  /// The part of a training step that a call belongs to.
  public enum Phase {
    UNKNOWN,
    FORWARD,
    BACKWARD,
    CHECKPOINT,
    METRIC
  }

  /// One kind of frame.
  ///
  /// @param file a part of the file's path, or empty for a native function
  /// @param operation the call's, if the function's name does not give it
  /// @param world whether all ranks of the job take part
  /// @param callsBack whether a helper is still one while it runs the user's code. A rank that its
  ///   launcher forked has the launcher's frames below its own.
  /// @param doing completes "Rank 3 ..."
  public record Row(
      String file,
      Pattern function,
      Activity activity,
      @Nullable Operation operation,
      boolean world,
      boolean callsBack,
      Phase phase,
      String framework,
      String doing,
      String fix) {}

  private static final List<Row> ROWS = load();

  /// By function and file. A job has few different frames, and every rank has the same.
  private static final Map<List<String>, Optional<Row>> FOUND = new ConcurrentHashMap<>();

  private FrameTable() {}

  private static List<Row> load() {
    try (InputStream table = requireNonNull(FrameTable.class.getResourceAsStream("frames.json"))) {
      return JsonRecord.parse("frames.json", new String(table.readAllBytes(), UTF_8))
          .records("frames")
          .stream()
          .map(FrameTable::row)
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Row row(JsonRecord row) {
    return new Row(
        row.text("file"),
        Pattern.compile(row.text("function").isEmpty() ? ".*" : row.text("function")),
        word(row, "activity", Activity.class).orElse(Activity.NONE),
        word(row, "operation", Operation.class).orElse(null),
        row.flag("world"),
        row.flag("calls_back"),
        word(row, "phase", Phase.class).orElse(Phase.UNKNOWN),
        row.text("framework"),
        row.text("doing"),
        row.text("fix"));
  }

  private static <E extends Enum<E>> Optional<E> word(JsonRecord row, String key, Class<E> type) {
    return Optional.of(row.text(key))
        .filter(text -> !text.isEmpty())
        .map(text -> Enum.valueOf(type, text.toUpperCase(Locale.ROOT).replace('-', '_')));
  }

  /// The first row that fits the frame. None fits a Python function of the user's.
  static Optional<Row> of(CallSite frame) {
    String file = frame.location().file();
    boolean python = file.endsWith(".py");
    return FOUND.computeIfAbsent(
        List.of(frame.function(), file),
        _ ->
            ROWS.stream()
                .filter(
                    row ->
                        row.file().isEmpty()
                            ? !python
                            : python
                                && frame.isInLibrary()
                                && ("/" + file)
                                    .contains(
                                        row.file().contains("/") ? row.file() : "/" + row.file()))
                .filter(row -> row.function().matcher(frame.function()).matches())
                .findFirst());
  }
}
