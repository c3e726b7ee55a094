package dev.gridlock.diagnostics.profiler;

import static java.util.Objects.requireNonNull;

import dev.gridlock.simulator.timeline.Medians;
import dev.gridlock.simulator.trace.RankList;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntToLongFunction;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// Works out the groups of calls that name none, as with gloo or before PyTorch 2.3. Each group has
/// its own stream or its own two worker threads. Those of one group make the same calls and end
/// them together, whatever the clocks say.
final class UnnamedGroups {
  /// The members of a group end within this time of each other, apart from their clocks.
  private static final long TOGETHER = 200_000;

  private static final int MAX_COMPARED = 64;

  /// One rank's calls on one group.
  private record Channel(ProfilerFile file, IntList calls, long pattern) {
    ProfiledCall call(int position) {
      return file.calls.get(calls.getInt(position));
    }
  }

  /// Takes the calls of one file that are on this group.
  interface Sink {
    void assign(ProfilerFile file, IntList calls, ProfilerFile.Group group);
  }

  private UnnamedGroups() {}

  static void infer(List<ProfilerFile> files, int worldSize, Sink sink) {
    Map<Long, List<Channel>> alike = new LinkedHashMap<>();
    for (ProfilerFile file : files) {
      for (Channel channel : channels(file)) {
        if (isWorld(channel, worldSize)) {
          String name = "world" + (channel.call(0).onHost() ? "" : " " + channel.pattern);
          sink.assign(
              file,
              channel.calls,
              new ProfilerFile.Group(
                  channelsOfWorld(file, worldSize) > 1 ? name : "world",
                  "world",
                  RankList.range(0, worldSize)));
        } else {
          alike.computeIfAbsent(channel.pattern, _ -> new ArrayList<>()).add(channel);
        }
      }
    }
    int number = 0;
    Map<Integer, RankList> partners = new HashMap<>();
    // Many calls tell most, so those groups go first.
    for (List<Channel> open :
        alike.values().stream()
            .sorted(Comparator.comparingInt(open -> -open.getFirst().calls.size()))
            .toList()) {
      while (!open.isEmpty()) {
        List<Channel> members =
            groupOf(
                open.getFirst(),
                open,
                partners.getOrDefault(open.getFirst().file.rank, RankList.EMPTY));
        open.removeAll(members);
        RankList ranks =
            RankList.of(members.stream().mapToInt(channel -> channel.file.rank).sorted().toArray());
        ProfilerFile.Group group =
            new ProfilerFile.Group(
                "inferred " + number++,
                ranks.size() == worldSize ? "world" : "group of " + ranks.size(),
                ranks);
        if (ranks.size() < worldSize) {
          ranks.stream().forEach(rank -> partners.merge(rank, ranks, RankList::with));
        }
        members.forEach(channel -> sink.assign(channel.file, channel.calls, group));
      }
    }
  }

  private static boolean isWorld(Channel channel, int worldSize) {
    return channel.call(0).groupSize() == worldSize || knowsOnlyTheWorld(channel.file);
  }

  private static long channelsOfWorld(ProfilerFile file, int worldSize) {
    return channels(file).stream().filter(channel -> isWorld(channel, worldSize)).count();
  }

  private static boolean knowsOnlyTheWorld(ProfilerFile file) {
    return file.groups.stream().filter(group -> group.members().size() != 1).count() == 1;
  }

  private static List<Channel> channels(ProfilerFile file) {
    IntList unnamed = new IntArrayList();
    for (int i = 0; i < file.calls.size(); i++) {
      ProfiledCall call = file.calls.get(i);
      if (call.arguments().group().isEmpty() && !call.isMessage()) {
        unnamed.add(i);
      }
    }
    Map<Integer, Integer> partners = workerPairs(file, unnamed);
    Map<Integer, IntList> byChannel = new TreeMap<>();
    for (int i : unnamed) {
      int channel = file.calls.get(i).channel();
      byChannel
          .computeIfAbsent(partners.getOrDefault(channel, channel), _ -> new IntArrayList())
          .add(i);
    }
    return byChannel.values().stream()
        .map(calls -> new Channel(file, calls, pattern(file, calls)))
        .toList();
  }

  /// gloo starts a group's two workers one after the other. Maps each to the first of its group.
  private static Map<Integer, Integer> workerPairs(ProfilerFile file, IntList calls) {
    List<Integer> workers =
        calls
            .intStream()
            .mapToObj(file.calls::get)
            .filter(ProfiledCall::onHost)
            .map(ProfiledCall::channel)
            .distinct()
            .sorted(Comparator.comparingLong(file.channelIds::getLong))
            .toList();
    IntToLongFunction distance =
        i -> file.channelIds.getLong(workers.get(i + 1)) - file.channelIds.getLong(workers.get(i));
    Map<Integer, Integer> partners = new HashMap<>();
    for (int i = 0; i + 1 < workers.size(); i++) {
      if (knowsOnlyTheWorld(file)) {
        partners.put(workers.get(i + 1), workers.getFirst());
      } else if ((workers.size() - i) % 2 == 0
          || distance.applyAsLong(i) <= distance.applyAsLong(i + 1)) {
        partners.put(workers.get(i + 1), workers.get(i));
        i++;
      }
    }
    return partners;
  }

  private static long pattern(ProfilerFile file, IntList calls) {
    long hash = file.calls.get(calls.getInt(0)).groupSize();
    for (int call : calls) {
      hash = 1_000_003 * hash + file.calls.get(call).signature().operation().toString().hashCode();
    }
    return hash;
  }

  /// Of the groups that the rank knows, the one whose members fit best; else the ranks that do. A
  /// rank's groups run along different axes, so its `partners` in other groups lose a tie.
  private static List<Channel> groupOf(Channel own, List<Channel> open, RankList partners) {
    Map<Integer, Channel> nearest = new HashMap<>();
    Map<Integer, Long> misfits = new HashMap<>();
    for (Channel other : open) {
      long misfit =
          other.equals(own)
              ? -1
              : misfit(own, other) + (partners.contains(other.file.rank) ? TOGETHER / 2 : 0);
      if (misfit < misfits.getOrDefault(other.file.rank, Long.MAX_VALUE)) {
        misfits.put(other.file.rank, misfit);
        nearest.put(other.file.rank, other);
      }
    }
    ToLongFunction<RankList> worst =
        ranks ->
            ranks.stream()
                .mapToLong(rank -> misfits.getOrDefault(rank, Long.MAX_VALUE))
                .max()
                .orElse(Long.MAX_VALUE);
    int size = own.call(0).groupSize();
    Stream<Integer> byFit =
        misfits.keySet().stream()
            .sorted(Comparator.comparingLong(rank -> misfits.getOrDefault(rank, 0L)));
    List<RankList> known =
        own.file.groups.stream()
            .map(ProfilerFile.Group::members)
            .filter(
                ranks ->
                    ranks.size() > 1
                        && ranks.contains(own.file.rank)
                        && (size < 0 || ranks.size() == size)
                        && worst.applyAsLong(ranks) < Long.MAX_VALUE)
            .toList();
    long best = known.stream().mapToLong(worst).min().orElse(0);
    Stream<Integer> ranks =
        known.stream()
            .filter(members -> worst.applyAsLong(members) <= best + TOGETHER)
            .max(Comparator.comparingInt(RankList::size))
            .map(members -> members.stream().boxed())
            .orElse(
                size > 0
                    ? byFit.limit(size)
                    : byFit.filter(rank -> misfits.getOrDefault(rank, 0L) < TOGETHER));
    return ranks.map(rank -> requireNonNull(nearest.get(rank))).toList();
  }

  /// How much the difference of two channels' ends varies, with a little of the difference itself.
  private static long misfit(Channel one, Channel other) {
    int stride = Math.ceilDiv(one.calls.size(), MAX_COMPARED);
    long[] differences =
        IntStream.iterate(
                0, i -> i < Math.min(one.calls.size(), other.calls.size()), i -> i + stride)
            .mapToLong(
                i -> one.file.base + one.call(i).end() - other.file.base - other.call(i).end())
            .toArray();
    long median = Medians.lower(differences);
    long spread =
        (long)
            Arrays.stream(differences)
                .map(difference -> Math.abs(difference - median))
                .average()
                .orElse(0);
    return spread + Math.min(Math.abs(median) / 2, Math.max(spread, TOGETHER / 4));
  }
}
