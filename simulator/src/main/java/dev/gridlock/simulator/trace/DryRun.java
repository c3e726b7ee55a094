package dev.gridlock.simulator.trace;

import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.layout.Grid;
import dev.gridlock.simulator.layout.Layout;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// A real program's command, and the cluster that it is to believe in.
///
/// @param command with its placeholders, such as `{ranks}`
/// @param directory where it runs
/// @param parameters the values of `--set`
public record DryRun(
    List<String> command, String directory, Layout layout, Map<String, String> parameters) {
  private static final Pattern PLACEHOLDER = Pattern.compile("(?<!\\$)\\{([A-Za-z_]\\w*)}");

  /// Elsewhere, braces around an unknown name may be the program's own, as in a line of Python.
  private static final Pattern ARGUMENT = Pattern.compile("(?:[\\w.+-]+=)?" + PLACEHOLDER);

  public DryRun {
    command = List.copyOf(command);
  }

  public DryRun on(Layout other) {
    return new DryRun(command, directory, other, parameters);
  }

  /// The names in braces that stand for a whole argument, or for the value of one.
  public static List<String> arguments(List<String> command) {
    return command.stream()
        .map(ARGUMENT::matcher)
        .filter(Matcher::matches)
        .map(found -> found.group(1))
        .distinct()
        .toList();
  }

  /// Whether the command has a placeholder of this name.
  public static boolean mentions(List<String> command, String name) {
    return command.stream().anyMatch(word -> word.contains("{" + name + "}"));
  }

  /// Whether the command takes the rows or the columns of its grid.
  public static boolean namesShape(List<String> command) {
    return mentions(command, "rows") || mentions(command, "columns");
  }

  /// What each placeholder stands for.
  public Map<String, String> values() {
    Grid grid = layout.grid();
    Map<String, String> values = new LinkedHashMap<>();
    values.put("ranks", Integer.toString(grid.ranks()));
    values.put("rows", Integer.toString(grid.size(0)));
    values.put("columns", Integer.toString(grid.ranks() / grid.size(0)));
    values.put("nodes", Integer.toString(layout.nodes()));
    values.put("gpus_per_node", Integer.toString(layout.gpusPerNode()));
    values.put("order", Words.label(layout.mesh().order()));
    if (!grid.isPlane()) {
      grid.axes().forEach(axis -> values.put(axis.name(), Integer.toString(axis.size())));
    }
    values.putAll(parameters);
    return values;
  }

  /// The command as it runs.
  ///
  /// @throws InputException if an argument is a placeholder without a value
  public List<String> filled() {
    Map<String, String> values = values();
    for (String name : arguments(command)) {
      if (!values.containsKey(name)) {
        throw new InputException(
            "the command's {"
                + name
                + "} is no axis of the grid, and has no --set; "
                + Words.suggestion(name, values.keySet()));
      }
    }
    return command.stream()
        .map(
            word ->
                PLACEHOLDER
                    .matcher(word)
                    .replaceAll(
                        found ->
                            Matcher.quoteReplacement(
                                values.getOrDefault(found.group(1), found.group()))))
        .toList();
  }
}
