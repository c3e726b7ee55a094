package dev.gridlock.diagnostics.rules;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.simulator.report.Note;
import dev.gridlock.simulator.trace.Observation;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/// Says which alarming lines can be ignored, and which are only consequences.
final class HarmlessLines implements Rule {
  @Override
  public List<Note> notes(RuleContext seen) {
    Map<String, Note> notes = new LinkedHashMap<>();
    for (Observation line : seen.all(FactType.HARMLESS)) {
      // Of INFO lines there are many, and few people stumble over them.
      if (line.at() != null && (line.at().excerpt().contains(" WARN ") || notes.isEmpty())) {
        String text = line.at().excerpt().replaceFirst("^.*NCCL (?:INFO|WARN) ", "");
        notes.putIfAbsent(
            line.value(),
            new Note(
                "`"
                    + text.substring(0, Math.min(60, text.length())).strip()
                    + "` is harmless: "
                    + line.value()
                    + ".",
                line.at()));
      }
    }
    seen.all(FactType.PEER_LOST).stream()
        .limit(1)
        .forEach(
            lost ->
                notes.put(
                    "",
                    new Note(
                        "Closed connections are a consequence: the process at the other end had already gone.",
                        lost.at())));
    if (seen.progressed()) {
      seen.all(FactType.ERROR).stream()
          .limit(1)
          .forEach(
              error ->
                  notes.put("error", new Note("NCCL warned, but the job went on.", error.at())));
    }
    return List.copyOf(notes.values());
  }
}
