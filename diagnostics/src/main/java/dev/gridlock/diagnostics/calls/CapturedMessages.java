package dev.gridlock.diagnostics.calls;

import dev.gridlock.diagnostics.capture.CaptureFile;
import dev.gridlock.diagnostics.capture.CaptureHeader;
import dev.gridlock.diagnostics.capture.CapturedCall;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.RankList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.function.BiConsumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/// Lines up the sends of one capture file with the receives of another, although their rings have
/// lost different stretches of the past.
final class CapturedMessages {
  /// Between two job-wide ranks.
  record Channel(int communicator, int source, int target, int tag) {}

  private final TraceBuilder builder;
  private final CapturedCommunicators groups;
  private final SortedMap<Integer, CaptureFile> captureFiles;

  private record Side(Channel channel, boolean sends) {}

  /// How many of a side's first calls have lost their partners.
  private final Map<Side, Long> orphans = new HashMap<>();

  private @Nullable Map<Integer, Map<Channel, Long>> unreceived;

  CapturedMessages(
      TraceBuilder builder,
      CapturedCommunicators groups,
      SortedMap<Integer, CaptureFile> captureFiles) {
    this.builder = builder;
    this.groups = groups;
    this.captureFiles = captureFiles;
    Map<Channel, Long> lead = new HashMap<>();
    captureFiles.forEach(
        (rank, captureFile) ->
            forEachLost(
                rank, captureFile, (channel, count) -> lead.merge(channel, count, Long::sum)));
    lead.forEach((channel, ahead) -> orphans.put(new Side(channel, ahead < 0), Math.abs(ahead)));
    if (captureFiles.values().stream()
        .anyMatch(captureFile -> captureFile.header().has(CaptureHeader.Trait.TALLIES_FULL))) {
      alignByTime();
    }
    orphans.values().removeIf(count -> count == 0);
  }

  /// A capture file has room for only so many tallies. On the other channels, messages count from
  /// the time that both capture files cover, and a receive that ended before the next send began
  /// has lost its own.
  private void alignByTime() {
    Map<Side, LongArrayList> times = new HashMap<>();
    Set<Side> tallied = new HashSet<>();
    captureFiles.forEach(
        (rank, captureFile) -> {
          forEachLost(
              rank, captureFile, (channel, count) -> tallied.add(new Side(channel, count > 0)));
          forEachMessage(
              rank,
              captureFile,
              (channel, call) -> {
                boolean sends = call.role() == CapturedCall.Role.SEND;
                times
                    .computeIfAbsent(new Side(channel, sends), _ -> new LongArrayList(1))
                    .add(sends ? call.start() : call.hasEnded() ? call.end() : Long.MAX_VALUE);
              });
        });
    Map<Integer, Long> covered = new HashMap<>();
    captureFiles.forEach(
        (rank, captureFile) ->
            covered.put(
                rank,
                captureFile.hasLostCalls()
                    ? captureFile
                        .calls()
                        .filter(CapturedCall::hasEnded)
                        .mapToLong(CapturedCall::start)
                        .findFirst()
                        .orElse(0)
                    : 0));
    for (Channel channel : times.keySet().stream().map(Side::channel).distinct().toList()) {
      Side sending = new Side(channel, true);
      Side receiving = new Side(channel, false);
      if (!tallied.contains(sending) || !tallied.contains(receiving)) {
        long from =
            Math.max(
                covered.getOrDefault(channel.source(), 0L),
                covered.getOrDefault(channel.target(), 0L));
        long[] starts = times.getOrDefault(sending, new LongArrayList()).toLongArray();
        int early = (int) LongStream.of(starts).filter(start -> start < from).count();
        int next = early;
        long lost = 0;
        for (long end : times.getOrDefault(receiving, new LongArrayList()).toLongArray()) {
          boolean answered = end == Long.MAX_VALUE || (next < starts.length && starts[next] <= end);
          next += answered ? 1 : 0;
          lost += answered ? 0 : 1;
        }
        orphans.put(sending, (long) early);
        orphans.put(receiving, lost);
      }
    }
  }

  private void forEachMessage(
      int rank, CaptureFile captureFile, BiConsumer<Channel, CapturedCall> action) {
    captureFile
        .calls()
        .filter(CapturedCall::isMessage)
        .forEach(
            call -> {
              Channel channel = channel(rank, call);
              if (channel != null) {
                action.accept(channel, call);
              }
            });
  }

  /// Counts sends as positive, and receives as negative.
  private void forEachLost(int rank, CaptureFile captureFile, BiConsumer<Channel, Long> action) {
    captureFile
        .forgotten()
        .forEach(
            (flow, count) -> {
              Channel channel = channel(rank, flow);
              if (channel != null) {
                action.accept(channel, flow.sent() ? count : -count);
              }
            });
  }

  /// Null if the peer is no member. The source may be [Calls#ANY_SOURCE].
  @Nullable Channel channel(int rank, CapturedCall call) {
    return channel(
        rank,
        new CaptureFile.Flow(
            call.communicator(), call.peer(), call.tag(), call.role() == CapturedCall.Role.SEND));
  }

  private @Nullable Channel channel(int rank, CaptureFile.Flow flow) {
    int communicator = groups.number(flow.communicator());
    RankList members =
        communicator == Communicator.NONE
            ? RankList.EMPTY
            : builder.communicators.get(communicator).members();
    if (members.isEmpty()
        || flow.peer() >= members.size()
        || flow.peer() < (flow.sent() ? 0 : CapturedCall.ANY)) {
      return null;
    }
    int peer = flow.peer() == CapturedCall.ANY ? Calls.ANY_SOURCE : members.get(flow.peer());
    return new Channel(
        communicator, flow.sent() ? rank : peer, flow.sent() ? peer : rank, flow.tag());
  }

  /// Whether the partner of the channel's next call on this side is lost. Ask once for each call.
  boolean takeLostPartner(Channel channel, boolean sends) {
    Side side = new Side(channel, sends);
    if (orphans.getOrDefault(side, 0L) == 0) {
      return false;
    }
    orphans.merge(side, -1L, Long::sum);
    return true;
  }

  /// For a pending receive of any tag, the channel of a message that nothing else receives.
  Channel narrowed(Channel wide) {
    if (unreceived == null) {
      unreceived = countUnreceived();
    }
    for (Map.Entry<Channel, Long> offer :
        unreceived.getOrDefault(wide.target(), Map.of()).entrySet()) {
      Channel channel = offer.getKey();
      if (offer.getValue() > 0
          && channel.communicator() == wide.communicator()
          && (wide.source() == Calls.ANY_SOURCE || wide.source() == channel.source())) {
        offer.setValue(offer.getValue() - 1);
        return channel;
      }
    }
    return wide;
  }

  private Map<Integer, Map<Channel, Long>> countUnreceived() {
    Map<Integer, Map<Channel, Long>> byTarget = new HashMap<>();
    BiConsumer<Channel, Long> count =
        (channel, more) ->
            byTarget
                .computeIfAbsent(channel.target(), _ -> new LinkedHashMap<>())
                .merge(channel, more, Long::sum);
    captureFiles.forEach(
        (rank, captureFile) -> {
          forEachLost(rank, captureFile, count);
          forEachMessage(
              rank,
              captureFile,
              (channel, call) ->
                  count.accept(channel, call.role() == CapturedCall.Role.SEND ? 1L : -1L));
        });
    return byTarget;
  }
}
