package dev.gridlock.diagnostics.log;

import dev.gridlock.diagnostics.evidence.Emitter;
import dev.gridlock.diagnostics.evidence.Fact;
import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.diagnostics.evidence.Frames;
import dev.gridlock.simulator.trace.CallSite;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Reads Python's tracebacks, although those of several ranks may be interleaved.
@SuppressWarnings("BadInstanceof") // It tries a pattern and names the match in one step.
final class Tracebacks implements LineReader {
  private static final Pattern FRAME =
      Pattern.compile("^\\s*File \"([^\"]+)\", line (\\d{1,9}), in (\\S+)");
  private static final Pattern EXCEPTION =
      Pattern.compile(
          "^ ?((?:\\w{1,80}\\.){0,9}[A-Z]\\w*(?:Error|Exception|Interrupt|Exit|Iteration)\\b|Exception\\b)(?::|\\s*$)");
  private static final List<String> CAUGHT =
      List.of("Exception ignored ", "--- Logging error ---", "Exception in thread ");

  /// A traceback without a last line is given up after this many lines of the file.
  private static final int PATIENCE = 20_000;

  private final FactSink facts;
  private final Map<Emitter, List<CallSite>> open = new HashMap<>();
  private final Set<Emitter> caught = new HashSet<>();
  private int lastFrame;

  Tracebacks(FactSink facts) {
    this.facts = facts;
  }

  @Override
  public List<String> cues() {
    return List.of(
        "Traceback (most",
        "OutOfMemoryError: ",
        "Exception ignored ",
        "--- Logging error",
        "Exception in thread ");
  }

  @Override
  public boolean isInBlock() {
    return !open.isEmpty();
  }

  @Override
  public void read(Line line) {
    Emitter emitter = line.emitter();
    if (CAUGHT.stream().anyMatch(line.text()::contains)) {
      caught.add(emitter);
    } else if (line.text().contains("Traceback (most recent call last)")) {
      // A logger's own prefix means that the program caught the exception and printed it.
      if (line.text().strip().startsWith("Traceback")) {
        open.put(emitter, new ArrayList<>());
        lastFrame = line.number();
      }
    } else if (line.find(FRAME) instanceof Matcher frame
        && open.get(emitter) instanceof List<CallSite> frames) {
      if (frames.size() == Frames.MAX_DEPTH) {
        frames.removeLast();
      }
      frames.addFirst(Frames.frame(frame.group(3), frame.group(1), Line.number(frame, 2)));
      lastFrame = line.number();
    } else if (line.find(EXCEPTION) instanceof Matcher exception) {
      List<CallSite> frames = open.remove(emitter);
      if (!caught.remove(emitter)
          && (frames != null || exception.group(1).endsWith("OutOfMemoryError"))) {
        Fact fact = Fact.of(FactType.EXCEPTION, line.text().strip(), emitter, line.at());
        facts.add(fact.with(frames == null ? null : Frames.link(frames)));
      }
    } else if (line.number() > lastFrame + PATIENCE) {
      open.clear();
    }
  }
}
