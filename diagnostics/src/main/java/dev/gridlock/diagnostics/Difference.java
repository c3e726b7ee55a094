package dev.gridlock.diagnostics;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.gridlock.diagnostics.catalogue.Catalogue;
import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.diagnostics.input.NaturalOrder;
import dev.gridlock.diagnostics.nccl.Parameter;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.trace.Observation;
import dev.gridlock.simulator.trace.Trace;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// One way in which a bad run differs from a good one.
///
/// @param what a setting's name, or what else differs
/// @param good empty if the good run lacks it
/// @param bad empty if the bad run lacks it
public record Difference(Kind kind, String what, String good, String bad) {
  private static final int MAX_VALUES = 6;
  private static final int MAX_MESSAGES = 5;
  private static final int MAX_QUOTE = 160;

  /// These choose what is logged, and nothing else.
  private static final Pattern OF_LOGGING =
      Pattern.compile("NCCL_(?:DEBUG\\w*|COMM_ID|HOSTID|\\w+_DUMP_FILE)");

  /// The likeliest to be the cause first.
  public enum Kind {
    /// A host that the findings blame, and that the good run did not use.
    BLAMED_HOST,
    VERSION,
    TRANSPORT,
    SETTING,
    /// A fault, a warning or an error that only the bad run printed.
    MESSAGE,
    SIZE,
    HOSTS
  }

  /// The likeliest cause first. What only one run's log could show is not compared.
  ///
  /// @param blamed the hosts that the report on the bad run names
  public static List<Difference> between(Trace good, Trace bad, List<String> blamed) {
    List<Difference> all = new ArrayList<>();
    List<String> oldHosts = good.roster().hosts();
    List<String> newHosts =
        oldHosts.isEmpty()
            ? List.of()
            : bad.roster().hosts().stream().filter(host -> !oldHosts.contains(host)).toList();
    newHosts.stream()
        .filter(host -> blamed.contains(host) && newHosts.size() < bad.roster().hosts().size())
        .forEach(host -> all.add(new Difference(Kind.BLAMED_HOST, "The blamed host", "", host)));
    compare(all, Kind.VERSION, "NCCL's version", FactType.VERSION, good, bad);
    compare(all, Kind.VERSION, "The driver's CUDA version", FactType.DRIVER, good, bad);
    compare(all, Kind.TRANSPORT, "The network", FactType.NETWORK, good, bad);
    compare(all, Kind.TRANSPORT, "The interface", FactType.INTERFACE, good, bad);
    compare(all, Kind.TRANSPORT, "Peer access", FactType.P2P, good, bad);
    all.addAll(variables(good, bad));
    Set<String> usual = messages(good).keySet();
    messages(bad).entrySet().stream()
        .filter(message -> !usual.contains(message.getKey()))
        .limit(MAX_MESSAGES)
        .forEach(
            message ->
                all.add(new Difference(Kind.MESSAGE, "The message", "", message.getValue())));
    if (good.roster().size() != bad.roster().size()
        && has(good, FactType.WORLD)
        && has(bad, FactType.WORLD)) {
      all.add(
          new Difference(
              Kind.SIZE,
              "The number of ranks",
              "" + good.roster().size(),
              "" + bad.roster().size()));
    }
    if (!newHosts.isEmpty()) {
      all.add(
          new Difference(Kind.HOSTS, "The use of", "", Words.some(newHosts, MAX_VALUES, "host")));
    }
    return all;
  }

  private static boolean has(Trace trace, FactType type) {
    return type.in(trace).findAny().isPresent();
  }

  private static void compare(
      List<Difference> all, Kind kind, String what, FactType type, Trace good, Trace bad) {
    // An interface's address belongs to its host, so only its name counts.
    Function<Trace, String> values =
        trace -> values(type.in(trace).map(seen -> seen.value().split(":", 2)[0]));
    String before = values.apply(good);
    String after = values.apply(bad);
    if (!before.isEmpty() && !after.isEmpty() && !before.equals(after)) {
      all.add(new Difference(kind, what, before, after));
    }
  }

  /// NCCL logs a variable when it first reads it, so a log shows one to be unset only if it goes
  /// from the start to a finished communicator.
  private static List<Difference> variables(Trace good, Trace bad) {
    Map<String, String> before = variables(good);
    Map<String, String> after = variables(bad);
    return Stream.concat(before.keySet().stream(), after.keySet().stream())
        .distinct()
        .filter(name -> !Objects.equals(before.get(name), after.get(name)))
        .filter(
            name ->
                (before.containsKey(name) || isWhole(good))
                    && (after.containsKey(name) || isWhole(bad)))
        .sorted(
            Comparator.comparing(Difference::agreement).thenComparing(Comparator.naturalOrder()))
        .map(
            name ->
                new Difference(
                    Kind.SETTING,
                    name,
                    before.getOrDefault(name, "unset"),
                    after.getOrDefault(name, "unset")))
        .toList();
  }

  private static boolean isWhole(Trace trace) {
    return has(trace, FactType.INTERFACE) && has(trace, FactType.INIT_COMPLETE);
  }

  private static Parameter.Agreement agreement(String name) {
    Parameter parameter = Parameter.named(name);
    return parameter == null ? Parameter.Agreement.FREE : parameter.agreement();
  }

  private static Map<String, String> variables(Trace trace) {
    return trace.observations().stream()
        .filter(seen -> seen.kind() == Observation.Kind.SETTING && seen.name().contains("CCL_"))
        .filter(seen -> !OF_LOGGING.matcher(seen.name()).matches())
        .collect(
            groupingBy(
                Observation::name,
                Collectors.collectingAndThen(
                    Collectors.mapping(Observation::value, Collectors.toList()),
                    list -> values(list.stream()))));
  }

  private static String values(Stream<String> values) {
    return Words.some(
        values.distinct().sorted(NaturalOrder::compare).toList(), MAX_VALUES, "value");
  }

  /// The first line of each message, by its row or else by its words without numbers.
  private static Map<String, String> messages(Trace trace) {
    Set<String> kinds =
        Stream.of(FactType.values())
            .filter(
                type ->
                    type != FactType.CONSEQUENCE
                        && type != FactType.ENDED
                        && (type.namesRow()
                            || Set.of(
                                    FactType.ERROR,
                                    FactType.OTHER_ERROR,
                                    FactType.OUTLIVED,
                                    FactType.HARMLESS,
                                    FactType.XID)
                                .contains(type)))
            .map(FactType::code)
            .collect(toSet());
    Map<String, String> messages = new LinkedHashMap<>();
    for (Observation seen : trace.observations()) {
      if (seen.at() != null && kinds.contains(seen.name())) {
        String text = seen.at().excerpt().replaceFirst("^.*NCCL (?:INFO|WARN|ATTN) ", "").strip();
        messages.putIfAbsent(
            Catalogue.installed()
                .of(seen)
                .map(match -> match.row().id())
                .orElseGet(() -> text.replaceAll("\\w*\\d\\w*+", "")),
            Words.quoted(text, MAX_QUOTE));
      }
    }
    return messages;
  }

  @Override
  public String toString() {
    return good.isEmpty()
        ? what + " " + bad + " is new."
        : what + " was " + good + ", and is " + bad + ".";
  }
}
