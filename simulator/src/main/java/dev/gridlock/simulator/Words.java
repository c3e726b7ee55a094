package dev.gridlock.simulator;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.apache.commons.text.similarity.DamerauLevenshteinDistance;

/// Small pieces of English for messages.
public final class Words {
  private Words() {}

  /// "1 rank", "4,096 ranks".
  public static String count(long number, String noun) {
    return number(number) + " " + noun + (number == 1 ? "" : "s");
  }

  /// "4,096". Written out because a formatter would load locale data at every start.
  public static String number(long number) {
    StringBuilder digits = new StringBuilder(Long.toString(number));
    for (int at = digits.length() - 3; at > (number < 0 ? 1 : 0); at -= 3) {
      digits.insert(at, ',');
    }
    return digits.toString();
  }

  /// "a", "a and b", "a, b and c", with the given conjunction.
  public static String series(List<String> items, String conjunction) {
    int last = items.size() - 1;
    return last < 1
        ? String.join("", items)
        : String.join(", ", items.subList(0, last)) + " " + conjunction + " " + items.get(last);
  }

  /// "1.50 GiB".
  public static String bytes(long bytes) {
    int unit = Math.max(0, (63 - Long.numberOfLeadingZeros(bytes)) / 10);
    return unit == 0
        ? bytes + " B"
        : significant(bytes / Math.pow(1024, unit)) + " " + "KMGTPE".charAt(unit - 1) + "iB";
  }

  /// "12.5 ms".
  public static String duration(double seconds) {
    return seconds >= 1
        ? significant(seconds) + " s"
        : seconds >= 1e-3 ? significant(seconds * 1e3) + " ms" : significant(seconds * 1e6) + " us";
  }

  private static String significant(double value) {
    return BigDecimal.valueOf(value)
        .setScale(value >= 100 ? 0 : value >= 10 ? 1 : 2, RoundingMode.HALF_UP)
        .toPlainString();
  }

  /// Text copied from a web page or a terminal brings byte-order marks, hard spaces and colours.
  public static String plain(String text) {
    return text.replace("\uFEFF", "").replace('\u00A0', ' ').replaceAll("\u001B\\[[0-9;]*[mK]", "");
  }

  /// "a, b and 7 more hosts".
  public static String some(List<String> names, int most, String noun) {
    return names.size() <= most
        ? String.join(", ", names)
        : String.join(", ", names.subList(0, most))
            + " and "
            + count(names.size() - most, "more " + noun);
  }

  public static String capitalised(String text) {
    return text.isEmpty() ? text : Character.toUpperCase(text.charAt(0)) + text.substring(1);
  }

  /// The candidate that `typo` most plausibly meant.
  public static Optional<String> nearest(String typo, Collection<String> candidates) {
    var distance = new DamerauLevenshteinDistance();
    String wanted = typo.toLowerCase(Locale.ROOT);
    ToIntFunction<String> edits = name -> distance.apply(wanted, name.toLowerCase(Locale.ROOT));
    return candidates.stream()
        .sorted()
        .min(Comparator.comparingInt(edits))
        .filter(name -> edits.applyAsInt(name) <= Math.max(1, typo.length() / 3))
        .or(
            () ->
                candidates.stream()
                    .filter(
                        name ->
                            wanted.length() > 2 && name.toLowerCase(Locale.ROOT).startsWith(wanted))
                    .min(Comparator.comparingInt(String::length).thenComparing(name -> name)));
  }

  /// "did you mean `x`?", or else the choices.
  public static String suggestion(String typo, Collection<String> candidates) {
    return nearest(typo, candidates)
        .map(name -> "did you mean `" + name + "`?")
        .orElseGet(
            () ->
                candidates.isEmpty()
                    ? "there are none"
                    : "choose from " + series(List.copyOf(candidates), "or"));
  }

  /// How an enum constant is spelled on the command line and in JSON: `round-robin`.
  public static String label(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /// The constant with this [#label], in any letter case.
  public static <E extends Enum<E>> E parse(Class<E> type, String what, String text) {
    List<String> labels = new ArrayList<>();
    for (E constant : type.getEnumConstants()) {
      if (label(constant).equalsIgnoreCase(text.strip().replace('_', '-'))) {
        return constant;
      }
      labels.add(
          constant.toString().equals(constant.name()) ? label(constant) : constant.toString());
    }
    throw new InputException("unknown " + what + " `" + text + "`; " + suggestion(text, labels));
  }

  /// In backquotes, and cut to `most` characters.
  public static String quoted(String text, int most) {
    return "`" + (text.length() > most ? text.substring(0, most) + "..." : text) + "`";
  }
}
