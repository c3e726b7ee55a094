package dev.gridlock.simulator.scenario.code;

import static java.util.stream.Collectors.joining;

import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.scenario.syntax.Constant;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/// A value that a scenario declares with `param(...)` and that `--set` can change.
///
/// @param fallback its default, which also fixes its type
/// @param choices the values that it may take, or empty for any
public record Parameter(String name, Object fallback, List<Object> choices) {
  private static final Pattern BRACKETS = Pattern.compile("^\\[|]$");
  private static final Pattern SEPARATOR = Pattern.compile("[xX,]");

  /// The value that the user's text stands for.
  public Object parse(String text) {
    Object value = convert(fallback, text.strip());
    if (choices.isEmpty()) {
      return value;
    }
    for (Object choice : choices) {
      if (spell(choice).equalsIgnoreCase(spell(value))) {
        return choice;
      }
    }
    throw refuse(text, Words.series(choices.stream().map(Parameter::spell).toList(), "or"));
  }

  /// How `--set` spells a value: `true`, `pre`, `64x64x32`.
  public static String spell(Object value) {
    return value instanceof List<?> list
        ? list.stream().map(Parameter::spell).collect(joining("x"))
        : value.toString();
  }

  private Object convert(Object like, String text) {
    if (like instanceof Boolean) {
      return switch (text.toLowerCase(Locale.ROOT)) {
        case "true", "yes", "on", "1" -> true;
        case "false", "no", "off", "0" -> false;
        default -> throw refuse(text, "true or false");
      };
    }
    if (like instanceof List) {
      String items = BRACKETS.matcher(text).replaceAll("").strip();
      return items.isEmpty()
          ? List.of()
          : Arrays.stream(SEPARATOR.split(items, -1))
              .map(item -> convert(0L, item.strip()))
              .toList();
    }
    if (like instanceof String) {
      return text;
    }
    if (like == Constant.NONE && text.equalsIgnoreCase("none")) {
      return like;
    }
    try {
      return Long.parseLong(text.replace("_", ""));
    } catch (NumberFormatException _) {
      throw refuse(
          text,
          fallback instanceof List ? "whole numbers, as in " + spell(fallback) : "a whole number");
    }
  }

  private InputException refuse(String text, String expected) {
    return new InputException(
        "the parameter `" + name + "` takes " + expected + ", not `" + text + "`");
  }
}
