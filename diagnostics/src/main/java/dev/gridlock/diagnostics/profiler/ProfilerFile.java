package dev.gridlock.diagnostics.profiler;

import dev.gridlock.simulator.timeline.Timeline;
import dev.gridlock.simulator.trace.RankList;
import it.unimi.dsi.fastutil.longs.LongList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/// One rank's profiling window, reduced to what the analysis needs.
final class ProfilerFile {
  /// As `tensorboard_trace_handler` names a file: the host, the process and the time.
  private static final Pattern HOST_IN_NAME =
      Pattern.compile("(?:^|/)([^/]+)_\\d+\\.\\d{10,}\\.pt\\.trace\\.json[^/]*$");

  /// A process group that the rank knows.
  record Group(String name, String description, RankList members) {}

  final String name;

  /// -1 if the file does not say.
  final int rank;

  final int worldSize;
  final String host;
  final long base;
  final List<Group> groups;
  final List<ProfiledCall> calls;
  final Timeline timeline;
  final boolean hasKernels;

  /// The thread or stream behind each channel of its calls.
  final LongList channelIds;

  ProfilerFile(String name, KinetoEvents events, List<ProfiledCall> calls, Timeline timeline) {
    this.name = name;
    this.calls = calls;
    this.timeline = timeline;
    Map<?, ?> info = events.distributedInfo;
    rank = CallArguments.small(JsonValues.number(info.get("rank"), -1));
    worldSize =
        Math.max(rank + 1, CallArguments.small(JsonValues.number(info.get("world_size"), 0)));
    Matcher inName = HOST_IN_NAME.matcher(name);
    boolean named = inName.find() && !inName.group(1).matches("(?i).*(rank|worker|trace)\\D?\\d*");
    host = events.hostName.isEmpty() && named ? inName.group(1) : events.hostName;
    base = events.base;
    groups =
        JsonValues.list(info.get("pg_config")).stream()
            .map(JsonValues::map)
            .map(
                group ->
                    new Group(
                        JsonValues.text(group.get("pg_name")),
                        JsonValues.text(group.get("pg_desc")),
                        JsonValues.ranks(group.get("ranks"))))
            .toList();
    hasKernels = events.gpu.size() > 0;
    channelIds = events.trackIds;
  }

  long start() {
    return timeline.issued(0);
  }

  /// The number of its first step, or [Timeline#NO_STEP].
  int firstStep() {
    return IntStream.range(0, timeline.size())
        .map(timeline::step)
        .filter(step -> step != Timeline.NO_STEP)
        .findFirst()
        .orElse(Timeline.NO_STEP);
  }
}
