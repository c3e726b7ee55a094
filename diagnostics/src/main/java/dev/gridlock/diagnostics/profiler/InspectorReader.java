package dev.gridlock.diagnostics.profiler;

import dev.gridlock.diagnostics.evidence.Operations;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.trace.Operation;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.ObjectReadContext;

/// Reads the JSON lines that NCCL Inspector writes, one for each call that has completed.
public final class InspectorReader {
  private static final long MAX_MICROS = 1L << 51;

  /// A process, which is all that tells ranks apart.
  record ProcessId(String host, long pid) {}

  /// One call. Times are in nanoseconds.
  ///
  /// @param member the process's position in the communicator
  /// @param sequence counts the calls of this kind on the communicator
  /// @param peer a position in the communicator, for a message
  /// @param start 0 if only the duration was written
  record Line(
      String file,
      ProcessId process,
      String communicator,
      String name,
      int member,
      int members,
      Operation operation,
      long sequence,
      int peer,
      long bytes,
      long start,
      long duration) {}

  private InspectorReader() {}

  /// Whether a file that starts like this, one character for each byte, is Inspector's.
  public static boolean recognises(String head) {
    return head.replaceFirst("^\u00ef\u00bb\u00bf", "").stripLeading().startsWith("{")
        && head.contains("\"inspector_output_format_version\"");
  }

  /// Keeps what precedes any damage, and tells `gaps` about the rest.
  static List<Line> read(String file, InputStream content, Consumer<String> gaps)
      throws IOException {
    List<Line> lines = new ArrayList<>();
    Map<ProcessId, ProcessId> processes = new HashMap<>();
    try (JsonParser parser = JsonValues.JSON.createParser(ObjectReadContext.empty(), content)) {
      while (parser.nextToken() != null) {
        Line line = line(file, JsonValues.object(parser), processes);
        if (line != null) {
          lines.add(line);
        }
      }
    } catch (JacksonException e) {
      gaps.accept(
          file + " is cut short or damaged after " + Words.count(lines.size(), "call") + ".");
    }
    return lines;
  }

  private static @Nullable Line line(
      String file, Map<String, Object> record, Map<ProcessId, ProcessId> processes) {
    String kind = record.containsKey("p2p_perf") ? "p2p" : "coll";
    Map<?, ?> call = JsonValues.map(record.get(kind + "_perf"));
    Map<?, ?> header = JsonValues.map(record.get("header"));
    Map<?, ?> metadata = JsonValues.map(record.get("metadata"));
    int member = CallArguments.small(JsonValues.number(header.get("rank"), -1));
    int members = CallArguments.small(JsonValues.number(header.get("n_ranks"), -1));
    long duration = JsonValues.number(call.get(kind + "_exec_time_us"), -1);
    if (member < 0 || member >= members || duration < 0 || duration > MAX_MICROS / 1_000_000) {
      return null;
    }
    long start = Long.MAX_VALUE;
    long end = 0;
    for (Object kernel :
        JsonValues.list(JsonValues.map(call.get("event_trace_ts")).get("kernel_events"))) {
      start = Math.min(start, JsonValues.number(JsonValues.map(kernel).get("kernel_start_ts"), 0));
      end = Math.max(end, JsonValues.number(JsonValues.map(kernel).get("kernel_stop_ts"), 0));
    }
    boolean timed = start > 0 && start <= end && end < MAX_MICROS;
    ProcessId process =
        new ProcessId(
            JsonValues.text(metadata.get("hostname")), JsonValues.number(metadata.get("pid"), 0));
    return new Line(
        file,
        processes.computeIfAbsent(process, _ -> process),
        JsonValues.text(header.get("id")).intern(),
        JsonValues.text(header.get("comm_name")).intern(),
        member,
        members,
        Operations.named(JsonValues.text(call.get(kind))),
        JsonValues.number(call.get(kind + "_sn"), 0),
        CallArguments.small(JsonValues.number(call.get("p2p_peer"), -1)),
        Math.clamp(JsonValues.number(call.get(kind + "_msg_size_bytes"), -1), -1, 1L << 48),
        timed ? 1000 * start : 0,
        1000 * (timed ? end - start : duration));
  }
}
