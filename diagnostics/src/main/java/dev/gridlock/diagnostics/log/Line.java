package dev.gridlock.diagnostics.log;

import dev.gridlock.diagnostics.evidence.Emitter;
import dev.gridlock.simulator.trace.Location;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// A line of interest.
///
/// @param whole all of it
/// @param text what follows the launcher's prefixes, cut to a length that patterns can afford
record Line(String file, int number, String whole, String text, Emitter emitter) {
  private static final int MAX_EXCERPT = 400;

  Location at() {
    return Location.of(
        file, number, whole.substring(0, Math.min(whole.length(), MAX_EXCERPT)).stripTrailing());
  }

  Line by(Emitter other, String message) {
    return new Line(file, number, whole, message, other);
  }

  /// The first match in the text, or null.
  @Nullable Matcher find(Pattern pattern) {
    Matcher matcher = pattern.matcher(text);
    return matcher.find() ? matcher : null;
  }

  /// The same for a pattern without a fixed beginning, which would be tried at every letter. Each
  /// match begins with one of `starts`.
  @Nullable Matcher find(Pattern pattern, List<String> starts) {
    int from = text.length();
    for (String start : starts) {
      int at = text.indexOf(start);
      from = at < 0 ? from : Math.min(from, at);
    }
    Matcher matcher = pattern.matcher(text);
    return matcher.find(from) ? matcher : null;
  }

  /// A group of at most nine digits as a number, or -1 if it took no part in the match.
  static int number(Matcher matcher, int group) {
    String digits = matcher.group(group);
    return digits == null ? -1 : Integer.parseInt(digits);
  }

  static String text(Matcher matcher, int group) {
    return Objects.requireNonNullElse(matcher.group(group), "");
  }
}
