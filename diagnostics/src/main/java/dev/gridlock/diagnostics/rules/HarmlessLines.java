package dev.gridlock.diagnostics.rules;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.simulator.report.Note;
import dev.gridlock.simulator.trace.Ending;
import dev.gridlock.simulator.trace.Observation;
import dev.gridlock.simulator.trace.Trace;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/// Counts the lines that look alarming and can be ignored.
public final class HarmlessLines implements Rule {
  private static final int MAX_QUOTE = 60;

  /// Each kind of line once, with why it is harmless.
  public static List<Note> each(Trace trace) {
    Map<String, Note> notes = new LinkedHashMap<>();
    for (Observation line : trace.observations()) {
      String why = why(line, trace);
      if (!why.isEmpty() && line.at() != null) {
        String text =
            (line.name().equals(FactType.OUTLIVED.code()) && !line.value().isEmpty()
                    ? line.value()
                    : line.at().excerpt())
                .replaceFirst("^.*NCCL (?:INFO|WARN) ", "");
        String quote = text.substring(0, Math.min(MAX_QUOTE, text.length())).strip();
        notes.putIfAbsent(
            line.name().equals(FactType.OUTLIVED.code()) ? quote : why,
            new Note(
                "`" + quote + "` is harmless: " + why + (why.endsWith(".") ? "" : "."), line.at()));
      }
    }
    return List.copyOf(notes.values());
  }

  private static String why(Observation line, Trace trace) {
    if (line.name().equals(FactType.HARMLESS.code())) {
      return line.value();
    }
    if (line.name().equals(FactType.OUTLIVED.code())) {
      return "its process went on afterwards";
    }
    if (line.name().equals(FactType.PEER_LOST.code())) {
      return "it is a consequence, since the process at the other end had already gone";
    }
    return line.name().equals(FactType.ERROR.code()) && trace.ending() == Ending.PROGRESSED
        ? "NCCL warned, but the job went on"
        : "";
  }

  @Override
  public List<Note> notes(RuleContext job) {
    int count = each(job.trace()).size();
    return count == 0
        ? List.of()
        : List.of(
            Note.of(
                (count == 1
                        ? "One kind of line looks alarming and is"
                        : count + " kinds of line look alarming and are")
                    + " harmless or only a consequence. `diagnose --harmless` says why."));
  }
}
