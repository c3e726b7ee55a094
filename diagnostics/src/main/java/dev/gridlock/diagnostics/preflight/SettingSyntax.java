package dev.gridlock.diagnostics.preflight;

import dev.gridlock.diagnostics.host.Setting;
import dev.gridlock.diagnostics.nccl.CInteger;
import dev.gridlock.diagnostics.nccl.Parameter;
import dev.gridlock.diagnostics.nccl.Release;
import dev.gridlock.simulator.Words;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Whether NCCL reads one setting as its author meant it.
final class SettingSyntax {
  private static final Release TRUE_WORDS = new Release(2, 30, 3);
  private static final Release REFUSES_TOKENS = new Release(2, 24, 3);

  /// NCCL 2.32.3 takes these, which the releases up to [Release#LATEST] do not.
  private static final Pattern NEW_VALUES =
      Pattern.compile("NCCL_DEBUG=(?i:ATTN)|NCCL_RAS_TIMEOUT_FACTOR=\\d*\\.\\d+");

  private static final Pattern PLAIN =
      Pattern.compile("\\s*[+-]?(?:0+\\d?|[1-9]\\d*|0[xX]\\p{XDigit}+)\\s*");
  private static final Pattern SIZE =
      Pattern.compile("(?i)([+-]?\\d{1,12}(?:\\.\\d{1,6})?) ?(?:([kmg])i?b?)?");
  private static final List<String> LEVELS =
      List.of("LOC", "NVL", "NVB", "C2C", "PIX", "PXB", "P2C", "PXN", "PHB", "SYS");
  private static final Map<String, List<String>> CHOICES =
      Map.of(
          "NCCL_SOCKET_FAMILY",
          List.of("AF_INET", "AF_INET6"),
          "NCCL_DEBUG",
          List.of("NONE", "VERSION", "WARN", "INFO", "ABORT", "TRACE"),
          "NCCL_P2P_LEVEL",
          LEVELS,
          "NCCL_NET_GDR_LEVEL",
          LEVELS);
  private static final Map<String, List<String>> TOKENS =
      Map.of(
          "NCCL_ALGO",
              List.of(
                  "Tree",
                  "Ring",
                  "CollNet",
                  "CollNetDirect",
                  "CollNetChain",
                  "NVLS",
                  "NVLSTree",
                  "PAT"),
          "NCCL_PROTO", List.of("LL", "LL128", "Simple"));

  /// Images, build scripts, PyTorch and the common plugins set or read these.
  private static final Pattern OTHERS =
      Pattern.compile(
          "NCCL_(?:VERSION|HOME|ROOT|ROOT_DIR|DIR|PATH|LIB|LIBRARY|(?:INCLUDE|LIB)_(?:DIR|PATH)|ASYNC_ERROR_HANDLING|BLOCKING_WAIT|DESYNC_DEBUG|IBEXT_DISABLE|(?:SHARP|UCX|FASTRAK|GPUDIRECTTCPX|INSPECTOR)_\\w+)");

  /// What there is to say about a setting.
  ///
  /// @param what completes "On node1, ..."
  /// @param fix null if it is only worth a note
  record Remark(String what, @Nullable String fix) {}

  private SettingSyntax() {}

  static Optional<Remark> of(Setting setting, Release release) {
    String name = setting.name();
    String proper =
        name.replaceFirst("(?i)^\\W*(?:export\\s+)?", "")
            .strip()
            .toUpperCase(Locale.ROOT)
            .replace('-', '_');
    Parameter parameter = Parameter.named(name);
    if (!proper.equals(name)) {
      return note(
          setting
              + " has no effect: the name must be exactly "
              + proper
              + (setting.origin().line() > 0
                  ? ", from the first column of " + setting.origin()
                  : ""));
    }
    if (parameter == null) {
      return name.startsWith("NVSHMEM_") || OTHERS.matcher(name).matches()
          ? Optional.empty()
          : unknown(setting, release);
    }
    if (!parameter.isReadBy(release)) {
      boolean early = release.isBefore(parameter.first());
      return note(
          "NCCL "
              + release
              + " ignores "
              + setting
              + ": it is read "
              + (early ? "from " + parameter.first() + " on" : "up to " + parameter.last()));
    }
    if (setting.value().isEmpty()
        || (Release.LATEST.isBefore(release)
            && NEW_VALUES.matcher(name + "=" + setting.value()).matches())) {
      return Optional.empty();
    }
    return switch (parameter.type()) {
      case INTEGER -> number(setting);
      case BOOLEAN ->
          !release.isBefore(TRUE_WORDS) && setting.value().matches("(?i)t|true|f|false")
              ? Optional.empty()
              : number(setting);
      case STRING -> choice(setting).or(() -> tokens(setting, release));
    };
  }

  private static Optional<Remark> note(String what) {
    return Optional.of(new Remark(what, null));
  }

  private static Optional<Remark> unknown(Setting setting, Release release) {
    int prefix = "NCCL_".length();
    List<String> stems =
        Parameter.all().stream().map(parameter -> parameter.name().substring(prefix)).toList();
    String stem = setting.name().substring(prefix);
    List<String> words = Stream.of(stem.split("_", -1)).sorted().toList();
    Optional<String> meant =
        stems.stream()
            .filter(other -> Stream.of(other.split("_", -1)).sorted().toList().equals(words))
            .findFirst()
            .or(() -> Words.nearest(stem, stems));
    return note(
        setting.name()
            + " is no variable of NCCL"
            + (Parameter.NEWEST.isBefore(release) ? " up to " + Parameter.NEWEST : "")
            + meant
                .map(near -> "; did you mean NCCL_" + near + "?")
                .orElse(", so it has no effect unless a plugin or a framework reads it"));
  }

  private static Optional<Remark> number(Setting setting) {
    OptionalLong parsed = CInteger.parse(setting.value());
    if (parsed.isEmpty()) {
      return note(setting + " is too large a number, so NCCL takes its default");
    }
    long read = parsed.getAsLong();
    if (PLAIN.matcher(setting.value()).matches() && !setting.value().matches("\\s*0+[89]\\s*")) {
      boolean inert = setting.name().equals("NCCL_P2P_DISABLE") && read != 0 && read != 1;
      return inert ? note(setting + " has no effect: only 1 switches P2P off") : Optional.empty();
    }
    OptionalLong meant = meant(setting.value());
    if (meant.equals(parsed)) {
      return note(
          setting
              + " is read as "
              + read
              + ", as meant, but only by luck: NCCL reads a leading number, and takes any word for 0");
    }
    return Optional.of(
        new Remark(
            "NCCL reads " + setting + " as " + read,
            (meant.isPresent()
                    ? "Write " + setting.name() + "=" + meant.getAsLong() + "."
                    : "Write a plain number.")
                + " NCCL reads only leading digits: a word is 0, a unit is dropped, and a leading 0 means octal."));
  }

  /// The number as a person would read it.
  private static OptionalLong meant(String value) {
    String text = value.replaceFirst("(?s)#.*", "").replaceAll("[\"',_]", "").strip();
    if (text.matches("(?i)true|yes|on|y|t|enabled?")) {
      return OptionalLong.of(1);
    }
    if (text.matches("(?i)false|no|off|n|f|disabled?")) {
      return OptionalLong.of(0);
    }
    Matcher size = SIZE.matcher(text);
    if (!size.matches()) {
      return OptionalLong.empty();
    }
    int power =
        size.group(2) == null ? 0 : "kmg".indexOf(size.group(2).toLowerCase(Locale.ROOT)) + 1;
    double number = Double.parseDouble(size.group(1)) * Math.pow(1024, power);
    return number == Math.rint(number) ? OptionalLong.of((long) number) : OptionalLong.empty();
  }

  private static Optional<Remark> choice(Setting setting) {
    List<String> choices = CHOICES.get(setting.name());
    String value =
        setting.name().equals("NCCL_DEBUG")
            ? setting.value().toUpperCase(Locale.ROOT)
            : setting.value();
    boolean numbered = setting.name().endsWith("_LEVEL") && Character.isDigit(value.charAt(0));
    return choices == null || choices.contains(value) || numbered
        ? Optional.empty()
        : note("NCCL ignores " + setting + "; " + Words.suggestion(value, choices));
  }

  /// The syntax is `Ring,Tree` or `^LL128`, and from 2.24 also `Ring;allreduce:^Tree`.
  private static Optional<Remark> tokens(Setting setting, Release release) {
    List<String> known = TOKENS.getOrDefault(setting.name(), List.of());
    return Stream.of(setting.value().split(";", -1))
        .flatMap(list -> Stream.of(list.replaceFirst("^(?:\\w+:)?\\^?", "").split(",", -1)))
        .filter(
            token ->
                !known.isEmpty()
                    && !token.isEmpty()
                    && known.stream().noneMatch(token::equalsIgnoreCase))
        .findFirst()
        .map(
            token -> {
              String what = setting + " has the unknown name `" + Setting.visible(token) + "`";
              String advice = Words.suggestion(token, known);
              // A later release may have added the name.
              return release.isBefore(REFUSES_TOKENS) || Release.LATEST.isBefore(release)
                  ? new Remark(what + "; " + advice, null)
                  : new Remark(
                      what + ", so NCCL will refuse to start",
                      Words.capitalised(advice) + (advice.endsWith("?") ? "" : "."));
            });
  }
}
