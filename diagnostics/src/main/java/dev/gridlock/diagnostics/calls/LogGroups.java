package dev.gridlock.diagnostics.calls;

import dev.gridlock.diagnostics.evidence.LoggedCommunicator;
import dev.gridlock.diagnostics.evidence.NcclProcess;
import dev.gridlock.diagnostics.identity.Members;
import dev.gridlock.simulator.trace.RankList;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Finds the handles that are ends of one communicator: by its id, for a split by parent and
/// colour, and in old versions by size and order.
final class LogGroups {
  /// One communicator.
  static final class Group {
    final int size;
    final TreeMap<Integer, Integer> known = new TreeMap<>();
    boolean ambiguous;
    boolean completed;
    @Nullable RankList members;
    String name = "";

    Group(int size) {
      this.size = size;
    }

    boolean isKnown() {
      return known.size() == size;
    }
  }

  private record End(NcclProcess process, LoggedCommunicator handle, int rank) {}

  private final TraceBuilder builder;
  private final Map<LoggedCommunicator, Group> groupOf = new HashMap<>();
  private final Map<LoggedCommunicator, String> keyOf = new HashMap<>();
  private final Map<String, Group> groups = new LinkedHashMap<>();

  LogGroups(TraceBuilder builder, List<NcclProcess> processes) {
    this.builder = builder;
    List<End> ends = new ArrayList<>();
    for (NcclProcess process : processes) {
      process
          .handles()
          .forEach(
              handle ->
                  ends.add(new End(process, handle, builder.identities.rank(process, handle))));
    }
    boolean hasIds = ends.stream().anyMatch(end -> !end.handle().id.isEmpty());
    Map<String, Integer> seen = new HashMap<>();
    List<End> nameless = new ArrayList<>();
    for (End end : ends) {
      LoggedCommunicator handle = end.handle();
      String base =
          handle.parent != null ? keyOf.get(handle.parent) + ">" + handle.split : handle.id;
      if (base.isEmpty() && hasIds) {
        nameless.add(end);
      } else {
        base += "/" + handle.size;
        String key = base + "#" + seen.merge(end.rank() + base, 1, Integer::sum);
        keyOf.put(handle, key);
        place(end, groups.computeIfAbsent(key, _ -> new Group(handle.size)));
      }
    }
    separateByHost(ends);
    nameless.forEach(this::placeInVacancy);
    inferMembers();
  }

  private int position(End end) {
    return end.handle().rank < 0 && end.handle().size == builder.size()
        ? end.rank()
        : end.handle().rank;
  }

  private void place(End end, Group group) {
    int position = position(end);
    group.ambiguous |= position < 0 || group.known.put(position, end.rank()) != null;
    group.completed |= end.handle().completed != null || end.handle().started == null;
    groupOf.put(end.handle(), group);
  }

  /// Without ids, siblings of one size run together. Those within a host can still be told apart.
  private void separateByHost(List<End> ends) {
    for (End end : ends) {
      Group group = groupOf.get(end.handle());
      if (group != null && group.ambiguous) {
        String key = keyOf.get(end.handle()) + "@" + end.process().emitter().host();
        place(end, groups.computeIfAbsent(key, _ -> new Group(group.size)));
      }
    }
    groups.forEach((key, group) -> group.ambiguous |= key.contains("@") && !group.isKnown());
  }

  /// A handle whose lines with the id were lost belongs to the one communicator that lacks that
  /// member.
  private void placeInVacancy(End end) {
    List<Group> vacant =
        groups.values().stream()
            .filter(
                group ->
                    group.size == end.handle().size
                        && !group.isKnown()
                        && !group.known.containsKey(position(end)))
            .limit(2)
            .toList();
    if (vacant.size() == 1) {
      place(end, vacant.getFirst());
    }
  }

  private void inferMembers() {
    Set<RankList> nodes = new HashSet<>(builder.identities.nodes().values());
    Set<RankList> models = new LinkedHashSet<>();
    List<Group> usable = groups.values().stream().filter(group -> !group.ambiguous).toList();
    for (Group group : usable) {
      RankList members =
          group.isKnown()
              ? new Members(builder.size(), List.of()).complete(group.size, group.known)
              : null;
      if (members != null) {
        models.add(members);
      }
    }
    Members whole = new Members(builder.size(), models);
    Members hosts = new Members(builder.size(), nodes);
    for (Group group : usable) {
      RankList members = whole.complete(group.size, group.known);
      group.members = members != null ? members : hosts.complete(group.size, group.known);
      if (group.members != null) {
        group.name = builder.name(group.members, nodes.contains(group.members));
      }
    }
  }

  /// The handle's communicator, if its members could be worked out.
  @Nullable Group of(LoggedCommunicator handle) {
    Group group = groupOf.get(handle);
    return group == null || group.members == null ? null : group;
  }

  /// The ranks that must have helped to create a communicator, but have no line about it.
  BitSet unlogged() {
    BitSet ranks = new BitSet();
    for (Group group : groups.values()) {
      RankList members = group.members;
      if (group.completed && members != null && !group.isKnown()) {
        IntStream.range(0, group.size)
            .filter(position -> !group.known.containsKey(position))
            .forEach(position -> ranks.set(members.get(position)));
      }
    }
    return ranks;
  }
}
