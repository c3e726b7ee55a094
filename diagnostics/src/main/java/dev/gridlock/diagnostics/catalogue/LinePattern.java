package dev.gridlock.diagnostics.catalogue;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// A row's regular expression. RE2 takes time in proportion to the line, whatever a user writes.
/// Few are ever needed, so each is compiled at its first use.
public final class LinePattern {
  private final String expression;
  private volatile @Nullable Pattern compiled;

  LinePattern(String expression) {
    this.expression = expression;
  }

  boolean isEmpty() {
    return expression.isEmpty();
  }

  boolean isSameAs(LinePattern other) {
    return expression.equals(other.expression);
  }

  int length() {
    return expression.length();
  }

  Pattern compiled() {
    Pattern pattern = compiled;
    if (pattern == null) {
      pattern = Pattern.compile(expression);
      compiled = pattern;
    }
    return pattern;
  }

  /// What the groups of the first match hold, in order and by name or number. Null without a match.
  @Nullable Map<String, String> groups(String line) {
    if (isEmpty()) {
      return Map.of();
    }
    Matcher match = compiled().matcher(line);
    if (!match.find()) {
      return null;
    }
    Map<Integer, String> names = new HashMap<>();
    compiled().namedGroups().forEach((name, number) -> names.put(number, name));
    Map<String, String> groups = new LinkedHashMap<>();
    for (int group = 1; group <= match.groupCount(); group++) {
      if (match.group(group) != null) {
        groups.put(names.getOrDefault(group, Integer.toString(group)), match.group(group));
      }
    }
    return groups;
  }
}
