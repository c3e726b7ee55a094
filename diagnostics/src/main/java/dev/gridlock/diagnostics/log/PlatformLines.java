package dev.gridlock.diagnostics.log;

import dev.gridlock.diagnostics.evidence.Emitter;
import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.diagnostics.nccl.Defect;
import dev.gridlock.diagnostics.nccl.Defects;
import dev.gridlock.simulator.InputException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/// Recognises the GPUs and the symptoms that the table of platform defects names.
@SuppressWarnings("BadInstanceof") // It tries a pattern and names the match in one step.
final class PlatformLines implements LineReader {
  private static final String MAKER = "NVIDIA ";
  private static final Pattern MODEL = Pattern.compile(MAKER + "(\\w+(?:[ -]\\w+){0,4})");
  private static final List<Defect> DEFECTS = defects();
  private static final List<String> PHRASES =
      DEFECTS.stream()
          .flatMap(defect -> Stream.concat(defect.cues().stream(), defect.allClear().stream()))
          .distinct()
          .toList();

  private final FactSink facts;

  PlatformLines(FactSink facts) {
    this.facts = facts;
  }

  /// A mistake in the user's table is reported by the rule that applies it.
  private static List<Defect> defects() {
    try {
      return Defects.installed();
    } catch (InputException _) {
      return Defects.builtIn();
    }
  }

  @Override
  public List<String> cues() {
    return Stream.concat(Stream.of(MAKER), PHRASES.stream()).toList();
  }

  @Override
  public void read(Line line) {
    PHRASES.stream()
        .filter(line.text()::contains)
        .forEach(phrase -> facts.add(FactType.DEFECT_CUE, phrase, line));
    if (line.find(MODEL) instanceof Matcher model
        && DEFECTS.stream()
            .anyMatch(defect -> !defect.gpus().isEmpty() && defect.affects(model.group(1)))) {
      facts.add(FactType.GPU_MODEL, model.group(1), Emitter.NOBODY, line);
    }
  }
}
