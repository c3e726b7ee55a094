package dev.gridlock.app.workbench.editor;

import dev.gridlock.app.Manual;
import dev.gridlock.simulator.scenario.code.Builtin;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/// What the manual's tables say about each name of the scenario language.
final class LanguageHelp {
  private static final Pattern ROW = Pattern.compile("(?m)^\\| (`.*?) \\|(.*)\\|$");
  private static final Pattern NAME = Pattern.compile("`(\\w+\\.)?(\\w+)[^`]*`");

  /// By name, with a dot before a member's.
  private static final Map<String, String> MEANINGS = read();

  private LanguageHelp() {}

  static Stream<String> members() {
    return MEANINGS.keySet().stream()
        .filter(name -> name.startsWith("."))
        .map(name -> name.substring(1));
  }

  /// "send(peer, value, count, dtype, tag, stream)", or just the name if it is no call.
  static String signature(String name) {
    return Stream.of(Builtin.values())
        .filter(builtin -> builtin.toString().equals(name))
        .findFirst()
        .map(builtin -> name + "(" + String.join(", ", builtin.parameters()) + ")")
        .orElse(name);
  }

  static Optional<String> of(String name) {
    String meaning = MEANINGS.getOrDefault(name, MEANINGS.getOrDefault("." + name, ""));
    return Optional.of((signature(name) + "\n" + meaning).strip())
        .filter(help -> !help.equals(name));
  }

  private static Map<String, String> read() {
    Map<String, String> meanings = new HashMap<>();
    for (String page : List.of("scenarios.md", "teams-and-signals.md")) {
      for (Matcher row = ROW.matcher(Manual.page(page)); row.find(); ) {
        String meaning =
            row.group(2).replace("`", "").replaceAll("\\[(.*?)]\\(.*?\\)", "$1").strip();
        NAME.matcher(row.group(1))
            .results()
            .forEach(
                name ->
                    meanings.putIfAbsent(
                        (name.group(1) == null ? "" : ".") + name.group(2), meaning));
      }
    }
    return meanings;
  }
}
