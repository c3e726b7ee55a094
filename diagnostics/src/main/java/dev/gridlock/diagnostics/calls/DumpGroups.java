package dev.gridlock.diagnostics.calls;

import dev.gridlock.diagnostics.evidence.Dump;
import dev.gridlock.diagnostics.evidence.DumpEntries;
import dev.gridlock.diagnostics.identity.Members;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.RankList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;

/// The process groups in a job's dumps. A group is its name and its members, since groups that were
/// split off can share a name.
final class DumpGroups {
  private record Key(String name, RankList members) {}

  private final TraceBuilder builder;
  private final Map<Key, Integer> numbers = new HashMap<>();

  /// For gloo, and for old dumps: who names each group in an entry.
  private final Map<String, BitSet> users = new HashMap<>();

  private final Map<String, String> descriptions = new HashMap<>();
  private final Set<String> onHost = new HashSet<>();
  private final Map<String, RankList> inferred = new HashMap<>();
  private final BitSet dumped = new BitSet();

  DumpGroups(TraceBuilder builder, List<Dump> dumps) {
    this.builder = builder;
    for (Dump dump : dumps) {
      dumped.set(dump.rank());
      dump.descriptions().forEach(descriptions::putIfAbsent);
      for (DumpEntries.Kind kind : dump.entries().kinds()) {
        users.computeIfAbsent(kind.group(), _ -> new BitSet()).set(dump.rank());
        descriptions.putIfAbsent(kind.group(), kind.description());
        if (kind.gloo()) {
          onHost.add(kind.group());
        }
      }
    }
  }

  /// The communicator that this dump calls `name`.
  int number(Dump dump, String name) {
    RankList listed = dump.members().getOrDefault(name, RankList.EMPTY);
    boolean known = listed.contains(dump.rank());
    RankList members = known ? listed : inferred.computeIfAbsent(name, this::infer);
    return numbers.computeIfAbsent(
        new Key(name, members),
        _ ->
            builder.communicator(
                label(builder, name, descriptions.getOrDefault(name, ""), members),
                onHost.contains(name) ? Communicator.Kind.HOST : Communicator.Kind.DEVICE,
                members,
                known || isDefault(name)));
  }

  /// The communicator of the group with this name that `rank` is in, or [Communicator#NONE].
  int number(String name, int rank) {
    return numbers.entrySet().stream()
        .filter(
            group -> group.getKey().name().equals(name) && group.getKey().members().contains(rank))
        .mapToInt(Map.Entry::getValue)
        .findAny()
        .orElse(Communicator.NONE);
  }

  static String label(TraceBuilder builder, String name, String description, RankList members) {
    if (isDefault(name) && (description.isEmpty() || description.equals("default_pg"))) {
      return TraceBuilder.WORLD;
    }
    return description.isEmpty() || description.equals("undefined")
        ? builder.name(members, false)
        : description;
  }

  static boolean isDefault(String name) {
    return name.equals("0");
  }

  /// Those who use it, and ranks without a dump where that gives it the shape of a larger sibling.
  private RankList infer(String name) {
    if (isDefault(name)) {
      return RankList.range(0, builder.size());
    }
    RankList seen = RankList.sorted(users.getOrDefault(name, new BitSet()));
    if (dumped.cardinality() == builder.size()) {
      return seen;
    }
    List<RankList> siblings =
        new TreeMap<>(users)
            .entrySet().stream()
                .filter(
                    other ->
                        Objects.equals(descriptions.get(other.getKey()), descriptions.get(name)))
                .map(other -> RankList.sorted(other.getValue()))
                .toList();
    return new Members(builder.size(), siblings).extend(seen, dumped::get);
  }
}
