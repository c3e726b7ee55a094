package dev.gridlock.simulator.ordering;

import static java.util.Objects.requireNonNull;

import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Strength;
import dev.gridlock.simulator.trace.Strength.Reach;
import dev.gridlock.simulator.trace.Strength.Semantics;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/// The weakest change of orders and scopes that puts some writes before their reads. Every
/// candidate is checked by working the whole order out again.
final class Repair {
  /// Every order and scope, the cheapest first.
  private static final List<Strength> LADDER =
      Arrays.stream(Semantics.values())
          .flatMap(order -> Arrays.stream(Reach.values()).map(scope -> new Strength(order, scope)))
          .sorted(Comparator.comparingInt(Repair::cost))
          .toList();

  /// The calls at one place of the program get stronger.
  ///
  /// @param call one of them
  /// @param ranks those whose calls there are too weak
  record Change(int call, Strength from, Strength to, RankList ranks) {}

  /// The calls at one site that are written with one strength.
  private record Use(int site, Strength written) {}

  /// The search for one repair. Many candidates come to the same strengths, which are tried once.
  private static final class Search {
    final IntList pairs;
    final Set<Use> weak;

    /// Whether the pairs are ordered if these uses get these strengths.
    final Map<Map<Use, Strength>, Boolean> outcomes = new HashMap<>(Map.of(Map.of(), false));

    Search(IntList pairs, Set<Use> weak) {
      this.pairs = pairs;
      this.weak = weak;
    }

    boolean passes(Repair repair) {
      Map<Use, Strength> raised = new HashMap<>();
      for (Use use : weak) {
        Strength strength =
            use.written.atLeast(repair.floors.getOrDefault(use.site, Strength.NONE));
        if (!strength.equals(use.written)) {
          raised.put(use, strength);
        }
      }
      return outcomes.computeIfAbsent(raised, _ -> repair.orders(pairs));
    }
  }

  private final Protocol protocol;
  private final Calls calls;

  /// For each changed site, what its calls must be at least.
  private final Map<Integer, Strength> floors;

  private Repair(Protocol protocol, Map<Integer, Strength> floors) {
    this.protocol = protocol;
    this.calls = protocol.calls();
    this.floors = floors;
  }

  /// A change at one place if there is one, and else a set of which no part can be left out or
  /// weakened. The `pairs` are not ordered as the program stands.
  static Repair of(Protocol protocol, IntList pairs) {
    Map<Use, Strength> weak = weakUses(protocol);
    Search trials = new Search(pairs, weak.keySet());
    Repair everything = new Repair(protocol, bySite(weak, protocol.calls()));
    return everything.floors.entrySet().stream()
        .map(site -> new Repair(protocol, Map.ofEntries(site)))
        .filter(trials::passes)
        .map(single -> single.weakened(trials))
        .min(Comparator.comparingInt(Repair::cost))
        .orElseGet(() -> everything.weakened(trials));
  }

  /// The uses that could be stronger, each with the most that it can be.
  private static Map<Use, Strength> weakUses(Protocol protocol) {
    Calls calls = protocol.calls();
    Map<Use, Strength> weak = new HashMap<>();
    protocol
        .made()
        .filter(call -> calls.signature(call).access() != null)
        .forEach(
            call -> {
              Strength most = Protocol.strongest(calls.operation(call));
              if (!protocol.written(call).equals(most)) {
                weak.put(new Use(calls.siteNumber(call), protocol.written(call)), most);
              }
            });
    return weak;
  }

  /// In the order of the program's text.
  private static Map<Integer, Strength> bySite(Map<Use, Strength> uses, Calls calls) {
    Map<Integer, Strength> sorted = new LinkedHashMap<>();
    uses.entrySet().stream()
        .sorted(
            Comparator.comparing(use -> calls.sites().get(use.getKey().site), SourceOrder.ORDER))
        .forEach(use -> sorted.put(use.getKey().site, use.getValue()));
    return sorted;
  }

  private Repair weakened(Search trials) {
    Repair repair = new Repair(protocol, new LinkedHashMap<>(floors));
    floors.forEach(
        (site, most) -> {
          for (Strength floor : LADDER) {
            if (floor.atLeast(most).equals(most) && isSpelled(floor, most)) {
              repair.floors.put(site, floor);
              if (floor.equals(most) || trials.passes(repair)) {
                return;
              }
            }
          }
        });
    return repair;
  }

  /// A grid barrier has one scope, and releases and acquires together or not at all.
  private static boolean isSpelled(Strength floor, Strength most) {
    return most.scope() == Reach.SYSTEM || floor.equals(most) || floor.equals(Strength.NONE);
  }

  boolean orders(IntList pairs) {
    return protocol.orders(pairs, this::strength);
  }

  private Strength strength(int call) {
    Strength floor = floors.get(calls.siteNumber(call));
    return floor == null ? protocol.written(call) : protocol.written(call).atLeast(floor);
  }

  /// In the order of the program's text.
  List<Change> changes() {
    Map<Integer, IntArrayList> raised = new LinkedHashMap<>();
    floors.keySet().forEach(site -> raised.put(site, new IntArrayList()));
    protocol
        .made()
        .filter(call -> floors.containsKey(calls.siteNumber(call)))
        .filter(call -> calls.signature(call).access() != null)
        .filter(call -> !strength(call).equals(protocol.written(call)))
        .forEach(call -> requireNonNull(raised.get(calls.siteNumber(call))).add(call));
    return raised.values().stream().filter(each -> !each.isEmpty()).map(this::change).toList();
  }

  private Change change(IntArrayList raised) {
    int call = Collections.min(raised, Comparator.comparingInt(protocol.threads()::of));
    return new Change(
        call,
        protocol.written(call),
        strength(call),
        RankList.sorted(IntArrayList.toList(raised.intStream().map(calls::rank))));
  }

  private int cost() {
    return changes().stream().mapToInt(change -> cost(change.to) - cost(change.from)).sum();
  }

  private static int cost(Strength strength) {
    return (strength.order().acquires() ? 1 : 0)
        + (strength.order().releases() ? 1 : 0)
        + strength.scope().width();
  }
}
