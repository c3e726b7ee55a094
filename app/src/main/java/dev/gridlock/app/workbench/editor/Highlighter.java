package dev.gridlock.app.workbench.editor;

import dev.gridlock.simulator.scenario.Scenario;
import dev.gridlock.simulator.trace.Location;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.fxmisc.richtext.model.StyleSpans;
import org.fxmisc.richtext.model.StyleSpansBuilder;
import org.jspecify.annotations.Nullable;

/// Colours a scenario. It works on any text, also one that does not compile.
final class Highlighter {
  private static final Pattern TOKEN =
      Pattern.compile("#[^\\n]*|\"[^\"\\n]*\"?|'[^'\\n]*'?|\\d\\w*|[A-Za-z_]\\w*");
  private static final Set<String> KEYWORDS = Scenario.keywords();
  private static final Set<String> BUILT_IN = Scenario.builtInNames();

  /// What the user's own Python has beyond a scenario.
  private static final Set<String> PYTHON =
      Set.of(
          "import",
          "from",
          "as",
          "class",
          "try",
          "except",
          "finally",
          "raise",
          "lambda",
          "yield",
          "assert",
          "del",
          "async",
          "await",
          "nonlocal");

  private Highlighter() {}

  static StyleSpans<Collection<String>> spans(String text) {
    var spans = new StyleSpansBuilder<Collection<String>>();
    int done = 0;
    for (Matcher token = TOKEN.matcher(text); token.find(); ) {
      String style = style(token.group());
      if (!style.isEmpty()) {
        spans.add(List.of(), token.start() - done);
        spans.add(List.of(style), token.end() - token.start());
        done = token.end();
      }
    }
    return spans.add(List.of(), text.length() - done).create();
  }

  /// One line, with the part that a location marks underlined.
  static StyleSpans<Collection<String>> spans(String line, @Nullable Location marked) {
    if (marked == null || marked.column() == 0 || line.isEmpty()) {
      return spans(line);
    }
    int from = Math.min(marked.column(), line.length()) - 1;
    int length = Math.clamp(marked.length(), 1, line.length() - from);
    var underline =
        new StyleSpansBuilder<Collection<String>>()
            .add(List.of(), from)
            .add(List.of("underlined"), length)
            .add(List.of(), line.length() - from - length)
            .create();
    return spans(line)
        .overlay(underline, (one, other) -> Stream.concat(one.stream(), other.stream()).toList());
  }

  private static String style(String token) {
    return switch (token.charAt(0)) {
      case '#' -> "comment";
      case '"', '\'' -> "string";
      default ->
          Character.isDigit(token.charAt(0))
              ? "number"
              : KEYWORDS.contains(token) || PYTHON.contains(token)
                  ? "keyword"
                  : BUILT_IN.contains(token) ? "builtin" : "";
    };
  }
}
