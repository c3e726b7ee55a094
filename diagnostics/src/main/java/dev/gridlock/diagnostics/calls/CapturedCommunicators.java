package dev.gridlock.diagnostics.calls;

import static java.util.Objects.requireNonNull;

import dev.gridlock.diagnostics.capture.CaptureFile;
import dev.gridlock.diagnostics.capture.Definition;
import dev.gridlock.diagnostics.capture.Definitions;
import dev.gridlock.diagnostics.capture.SourceLines;
import dev.gridlock.diagnostics.identity.Members;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.RankList;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/// The communicators of a capture. An MPI process knows all members; an NCCL process knows only its
/// own seat, so the others' are gathered, and those of ranks that never joined are inferred.
final class CapturedCommunicators {
  static final String NEW_GROUP = "torch.distributed.new_group";

  private record Seated(int rank, Definition.Seat seat) {}

  private final TraceBuilder builder;
  private final CapturedNames names;
  private final Map<Long, String> given = new HashMap<>();
  private final Long2IntOpenHashMap numbers = new Long2IntOpenHashMap();
  private final Set<RankList> candidates = new LinkedHashSet<>();
  private final Map<Definition.Members, Optional<RankList>> expanded = new HashMap<>();
  private final boolean makingGroups;

  CapturedCommunicators(
      TraceBuilder builder, SortedMap<Integer, CaptureFile> captureFiles, SourceLines lines) {
    this.builder = builder;
    Set<RankList> nodes = new LinkedHashSet<>(builder.identities.nodes().values());
    numbers.defaultReturnValue(Communicator.NONE);
    makingGroups =
        captureFiles.values().stream()
            .anyMatch(
                file ->
                    file.calls()
                        .anyMatch(
                            call -> !call.hasEnded() && file.function(call).equals(NEW_GROUP)));
    Map<Long, List<Seated>> seats = new LinkedHashMap<>();
    captureFiles.forEach(
        (rank, captureFile) -> {
          Definitions definitions = captureFile.facts();
          definitions
              .all(Definition.Name.class)
              .forEach(name -> given.putIfAbsent(name.communicator(), name.text()));
          definitions
              .all(Definition.Group.class)
              .forEach(group -> members(group).ifPresent(candidates::add));
          definitions
              .all(Definition.Seat.class)
              .forEach(
                  seat ->
                      seats
                          .computeIfAbsent(seat.communicator(), _ -> new ArrayList<>())
                          .add(new Seated(rank, seat)));
        });
    Set<RankList> all = new HashSet<>(candidates);
    candidates.addAll(nodes);
    Map<Long, RankList> seatedMembers = new LinkedHashMap<>();
    seats.forEach((id, seated) -> seatedMembers.compute(id, (_, _) -> members(seated)));
    all.addAll(seatedMembers.values());
    names = new CapturedNames(builder, lines, nodes, all);
    captureFiles.values().forEach(this::addGroups);
    seatedMembers.forEach(
        (id, members) ->
            numbers.put(
                id.longValue(),
                add(
                    requireNonNull(seats.get(id)),
                    members,
                    captureFiles.size() == builder.size())));
  }

  private void addGroups(CaptureFile captureFile) {
    captureFile
        .calls()
        .filter(call -> counts(captureFile.function(call)))
        .forEach(
            call -> {
              if (!numbers.containsKey(call.communicator())
                  && captureFile.facts().get(call.group()) instanceof Definition.Group group) {
                numbers.put(call.communicator(), add(call.communicator(), group));
              }
            });
  }

  /// PyTorch wants every rank in every `new_group`, but many programs get away with less. So those
  /// calls count only while a rank waits in one.
  boolean counts(String function) {
    return makingGroups || !function.equals(NEW_GROUP);
  }

  /// [Communicator#NONE] if its members are not known, or it is of a kind that is not modelled.
  int number(long id) {
    return numbers.get(id);
  }

  private Optional<RankList> members(Definition.Group group) {
    return expanded.computeIfAbsent(
        group.members(), runs -> Optional.ofNullable(runs.within(builder.size())));
  }

  private int add(long id, Definition.Group group) {
    return members(group)
        .map(
            members ->
                builder.communicator(
                    !group.name().isEmpty()
                        ? group.name()
                        : group.creator() == null && members.size() == 1 && builder.size() > 1
                            ? "self"
                            : name(id, group.creator(), members),
                    Communicator.Kind.HOST,
                    members,
                    true))
        .orElse(Communicator.NONE);
  }

  private @Nullable RankList members(List<Seated> seated) {
    seated.sort(
        Comparator.comparingInt((Seated each) -> each.seat().key())
            .thenComparingInt(each -> each.seat().tie()));
    Definition.Seat first = seated.getFirst().seat();
    int[] ranks = seated.stream().mapToInt(Seated::rank).toArray();
    // A rank is a process, so one that drives several GPUs of a communicator cannot be followed.
    if (Arrays.stream(ranks).distinct().count() < ranks.length) {
      return null;
    }
    return first.size() <= 0 || first.size() == ranks.length
        ? RankList.of(ranks)
        : completed(seated, first.size());
  }

  private int add(List<Seated> seated, RankList members, boolean allRecorded) {
    Definition.Seat first = seated.getFirst().seat();
    boolean known =
        members.size() == seated.size()
            ? first.size() > 0 || allRecorded
            : members.size() == builder.size();
    return builder.communicator(
        name(first.communicator(), first.creator(), members),
        Communicator.Kind.DEVICE,
        members,
        known);
  }

  /// The MPI communicator, the host or the even spacing that puts everyone present in its seat.
  private @Nullable RankList completed(List<Seated> seated, int size) {
    TreeMap<Integer, Integer> known = new TreeMap<>();
    seated.forEach(each -> known.put(each.seat().key(), each.rank()));
    return new Members(builder.size(), candidates)
        .matching(known).stream()
            .filter(members -> members.size() == size)
            .findFirst()
            .orElseGet(() -> new Members(builder.size(), List.of()).complete(size, known));
  }

  private String name(long id, Definition.@Nullable Caller creator, RankList members) {
    String name = given.get(id);
    return name != null ? name : names.of(creator, members);
  }
}
