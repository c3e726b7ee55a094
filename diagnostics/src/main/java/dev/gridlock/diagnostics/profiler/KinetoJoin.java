package dev.gridlock.diagnostics.profiler;

import static java.util.Objects.requireNonNull;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.timeline.Medians;
import dev.gridlock.simulator.timeline.Profile;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.Origin;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Trace;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// Joins the profiler's files of one job into a trace. Each window gets communicators of its own,
/// which hold the members that recorded it.
final class KinetoJoin {
  /// How many calls more than another a member may have recorded at the start of a window.
  private static final int MAX_SHIFT = 512;

  /// The calls that each member made on one group, or between one pair, in one window.
  private static final class Series {
    final Map<ProfilerFile, IntList> calls = new LinkedHashMap<>();
  }

  private final List<String> gaps;
  private final Calls calls = new Calls();
  private final List<Communicator> communicators = new ArrayList<>();
  private final Map<ProfilerFile.Group, Integer> numbers = new HashMap<>();
  private final int worldSize;

  private KinetoJoin(int worldSize, List<String> gaps) {
    this.worldSize = worldSize;
    this.gaps = gaps;
  }

  static Profile join(List<ProfilerFile> all, Origin origin, List<String> gaps) {
    List<ProfilerFile> files = ofOneJob(all, gaps);
    KinetoJoin join = new KinetoJoin(files.isEmpty() ? 0 : files.getFirst().worldSize, gaps);
    List<List<ProfilerFile>> windows = windows(files);
    windows.forEach(join::addWindow);
    Map<Integer, String> hosts = new HashMap<>();
    files.forEach(file -> hosts.put(file.rank, file.host));
    Trace trace =
        ProfiledTraces.of(origin, join.worldSize, hosts, join.communicators, join.calls, join.gaps);
    return Profile.of(
        trace,
        files.stream().anyMatch(file -> file.hasKernels)
            ? Profile.Detail.KERNELS
            : Profile.Detail.OPERATORS,
        windows.stream()
            .map(window -> window.stream().map(file -> file.timeline).toList())
            .toList());
  }

  /// Without copies, files that name no rank, and those of a job of another size.
  private static List<ProfilerFile> ofOneJob(List<ProfilerFile> all, List<String> gaps) {
    Map<Integer, Long> sizes =
        all.stream()
            .filter(file -> file.rank >= 0)
            .collect(
                Collectors.groupingBy(file -> file.worldSize, TreeMap::new, Collectors.counting()));
    int size =
        sizes.entrySet().stream()
            .max(Map.Entry.comparingByValue())
            .map(Map.Entry::getKey)
            .orElse(0);
    Set<List<Long>> seen = new HashSet<>();
    List<ProfilerFile> files = new ArrayList<>();
    for (ProfilerFile file : all) {
      if (file.rank < 0) {
        gaps.add(file.name + " names no rank: it was recorded without a process group.");
      } else if (file.worldSize != size) {
        gaps.add(
            file.name + " is from another job, of " + Words.count(file.worldSize, "rank") + ".");
      } else if (seen.add(List.of((long) file.rank, file.start()))) {
        files.add(file);
      }
    }
    files.sort(
        Comparator.<ProfilerFile>comparingInt(file -> file.rank)
            .thenComparingLong(ProfilerFile::start));
    return files;
  }

  /// The rank with the most files sets the windows. A rank with fewer joins them by its first step,
  /// and then by time.
  private static List<List<ProfilerFile>> windows(List<ProfilerFile> files) {
    Collection<List<ProfilerFile>> byRank =
        files.stream()
            .collect(Collectors.groupingBy(file -> file.rank, TreeMap::new, Collectors.toList()))
            .values();
    List<ProfilerFile> most =
        byRank.stream().max(Comparator.comparingInt(List::size)).orElse(List.of());
    List<List<ProfilerFile>> windows =
        Stream.<List<ProfilerFile>>generate(ArrayList::new).limit(most.size()).toList();
    for (List<ProfilerFile> own : byRank) {
      int from = 0;
      for (int i = 0; i < own.size(); i++) {
        ProfilerFile file = own.get(i);
        int window =
            IntStream.rangeClosed(from, most.size() - own.size() + i)
                .boxed()
                .min(
                    Comparator.<Integer, Boolean>comparing(
                            w -> most.get(w).firstStep() != file.firstStep())
                        .thenComparingLong(w -> Math.abs(most.get(w).start() - file.start())))
                .orElseThrow();
        windows.get(window).add(file);
        from = window + 1;
      }
    }
    return windows;
  }

  private void addWindow(List<ProfilerFile> files) {
    BitSet recorded = new BitSet();
    Map<ProfilerFile, ProfilerFile.Group[]> groups = new HashMap<>();
    for (ProfilerFile file : files) {
      recorded.set(file.rank);
      Map<String, ProfilerFile.Group> known = new HashMap<>();
      groups.put(
          file,
          file.calls.stream()
              .map(
                  call ->
                      known.computeIfAbsent(
                          call.arguments().group(), _ -> namedGroup(file, call.arguments(), files)))
              .toArray(ProfilerFile.Group[]::new));
    }
    UnnamedGroups.infer(
        files,
        worldSize,
        (file, own, group) -> own.forEach(call -> requireNonNull(groups.get(file))[call] = group));
    numbers.clear();
    Map<List<Integer>, Series> series = new LinkedHashMap<>();
    for (ProfilerFile file : files) {
      IntArrayList made = new IntArrayList();
      for (int i = 0; i < file.calls.size(); i++) {
        int call = add(file, file.calls.get(i), requireNonNull(groups.get(file))[i], recorded);
        made.add(call);
        boolean message = file.calls.get(i).isMessage();
        boolean sends = calls.operation(call) == Operation.SEND;
        List<Integer> key =
            List.of(
                calls.communicator(call),
                !message ? -1 : sends ? file.rank : calls.peer(call),
                !message ? -1 : sends ? calls.peer(call) : file.rank);
        series
            .computeIfAbsent(key, _ -> new Series())
            .calls
            .computeIfAbsent(file, _ -> new IntArrayList())
            .add(call);
      }
      file.timeline.bind(file.rank, file.name, made);
    }
    series.values().forEach(this::number);
  }

  /// A message that names no group is taken to be on the world.
  private ProfilerFile.Group namedGroup(
      ProfilerFile file, CallArguments arguments, List<ProfilerFile> files) {
    String name = arguments.group();
    if (name.isEmpty()) {
      return new ProfilerFile.Group("messages", "world", RankList.range(0, worldSize));
    }
    RankList members =
        file.groups.stream()
            .filter(group -> group.name().equals(name))
            .map(ProfilerFile.Group::members)
            .findFirst()
            .orElse(RankList.EMPTY);
    members = members.isEmpty() ? JsonValues.ranks(arguments.members()) : members;
    if (members.isEmpty()) {
      members =
          arguments.groupSize() == worldSize
              ? RankList.range(0, worldSize)
              : RankList.of(
                  files.stream()
                      .filter(
                          other ->
                              other.calls.stream()
                                  .anyMatch(call -> call.arguments().group().equals(name)))
                      .mapToInt(other -> other.rank)
                      .toArray());
    }
    String description = arguments.description();
    return new ProfilerFile.Group(
        name,
        description.isEmpty() || description.equals("undefined") ? "group " + name : description,
        members);
  }

  private int add(ProfilerFile file, ProfiledCall call, ProfilerFile.Group group, BitSet recorded) {
    int communicator =
        numbers.computeIfAbsent(
            group,
            _ -> {
              communicators.add(
                  new Communicator(
                      group.description(),
                      call.onHost() ? Communicator.Kind.HOST : Communicator.Kind.DEVICE,
                      RankList.of(group.members().stream().filter(recorded::get).toArray()),
                      Communicator.NONE,
                      call.arguments().group().isEmpty()
                          ? Communicator.Membership.INFERRED
                          : Communicator.Membership.KNOWN));
              return communicators.size() - 1;
            });
    int made =
        calls.add(
            file.rank,
            communicator,
            calls.signatures().intern(call.signature()),
            call.onHost() ? Calls.REQUEST : Calls.STREAM);
    calls.setRecord(made, calls.files().intern(file.name), 0);
    calls.setStart(made, Math.max(1, file.base + call.start()));
    calls.complete(made, Math.max(1, file.base + call.end()));
    if (call.fused()) {
      calls.setFused(made);
    }
    if (call.isMessage()) {
      int position = call.peerInGroup();
      int peer =
          call.arguments().peer() >= 0
              ? call.arguments().peer()
              : position >= 0 && position < group.members().size()
                  ? group.members().get(position)
                  : Calls.NONE;
      calls.setPeer(made, peer < worldSize ? peer : Calls.NONE);
    } else if (call.arguments().sequence() > 0) {
      calls.setSequence(made, (int) (call.arguments().sequence() % Integer.MAX_VALUE));
    }
    return made;
  }

  /// Numbers the calls in order, unless the profiler has. Members that started recording at
  /// different calls are shifted against the one with the most.
  private void number(Series series) {
    Collection<IntList> members = series.calls.values();
    if (members.stream().allMatch(this::isNumbered)) {
      return;
    }
    IntList longest = members.stream().max(Comparator.comparingInt(IntList::size)).orElseThrow();
    for (IntList own : members) {
      int shift = own.size() == longest.size() ? 0 : shift(own, longest);
      for (int i = 0; i < own.size(); i++) {
        calls.setSequence(own.getInt(i), MAX_SHIFT + 1 + shift + i);
      }
    }
  }

  private boolean isNumbered(IntList own) {
    return IntStream.range(0, own.size())
        .allMatch(
            i -> calls.sequence(own.getInt(i)) > (i == 0 ? 0 : calls.sequence(own.getInt(i - 1))));
  }

  /// Lines up the calls that end nearest in time.
  private int shift(IntList own, IntList longest) {
    int best = 0;
    long least = Long.MAX_VALUE;
    int reach = Math.min(MAX_SHIFT, longest.size());
    for (int shift = -reach; shift <= reach; shift++) {
      int from = Math.max(0, -shift);
      int to = Math.min(own.size(), longest.size() - shift);
      long misfit =
          2 * (to - from) < own.size() || to <= from
              ? Long.MAX_VALUE
              : misfit(own.subList(from, to), longest.subList(from + shift, to + shift));
      if (misfit < least) {
        least = misfit;
        best = shift;
      }
    }
    return best;
  }

  /// Mostly how much the difference of the ends varies, which a clock's offset does not change.
  private long misfit(IntList own, IntList other) {
    int size = Math.min(own.size(), 64);
    long[] differences = new long[size];
    for (int i = 0; i < size; i++) {
      if (calls.operation(own.getInt(i)).role() == Operation.Role.COLLECTIVE
          && calls.operation(own.getInt(i)) != calls.operation(other.getInt(i))) {
        return Long.MAX_VALUE;
      }
      differences[i] = calls.end(own.getInt(i)) - calls.end(other.getInt(i));
    }
    long median = Medians.lower(differences);
    return differences[3 * size / 4] - differences[size / 4] + Math.abs(median) / 8;
  }
}
