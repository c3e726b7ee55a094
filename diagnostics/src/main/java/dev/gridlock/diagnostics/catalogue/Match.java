package dev.gridlock.diagnostics.catalogue;

import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// A row that fits a line, with what its pattern's groups hold.
public record Match(LogSignature row, Map<String, String> groups) {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{(\\w+)}");

  public String meaning() {
    return filled(row.meaning());
  }

  /// Empty if the row has none.
  public String remedy() {
    return filled(row.remedy());
  }

  private String filled(String text) {
    return PLACEHOLDER
        .matcher(text)
        .replaceAll(
            name ->
                Matcher.quoteReplacement(
                    groups.getOrDefault(name.group(1), name.group(1).toUpperCase(Locale.ROOT))));
  }

  /// As a fact's value, which [Catalogue#of] reads: the id and each `name=value`, between tabs.
  public String encoded() {
    StringBuilder value = new StringBuilder(row.id());
    groups.forEach((name, text) -> value.append('\t').append(name).append('=').append(text));
    return value.toString();
  }
}
