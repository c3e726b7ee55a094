package dev.gridlock.diagnostics.log;

import dev.gridlock.diagnostics.evidence.Emitter;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// SGLang names a worker only on the first line of its traceback. This gives the others that name.
final class SglangTracebacks {
  /// Beside `DP` or `PP`, the number after `TP` may count within one replica or stage only.
  private static final Pattern HEADING =
      Pattern.compile("^\\[[\\d :.-]+ TP(\\d{1,5})(?: EP\\d+)?] \\w+ hit an exception: Traceback");

  private static final Pattern CHAINED =
      Pattern.compile("\\s*$|Traceback \\(|During handling of |The above exception ");

  private @Nullable Emitter source;
  private int worker;
  private boolean afterFrame;

  Line attribute(Line line) {
    String text = line.text();
    Emitter emitter = line.emitter();
    Matcher heading = text.startsWith("[") ? line.find(HEADING) : null;
    if (heading != null && emitter.task() < 0 && emitter.rank() < 0) {
      source = emitter;
      worker = Line.number(heading, 1);
    } else if (!emitter.equals(source)) {
      return line;
    } else if (text.startsWith("[")
        || !(afterFrame || text.startsWith(" ") || CHAINED.matcher(text).lookingAt())) {
      source = null;
      return line;
    }
    afterFrame = text.startsWith(" ");
    return line.by(emitter.withTask(worker), text);
  }
}
