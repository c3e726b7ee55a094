package dev.gridlock.diagnostics.calls;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.gridlock.diagnostics.evidence.Emitter;
import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.diagnostics.evidence.LoggedCalls;
import dev.gridlock.diagnostics.evidence.LoggedCommunicator;
import dev.gridlock.diagnostics.evidence.NcclProcess;
import dev.gridlock.diagnostics.input.NaturalOrder;
import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.IntColumn;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Signature;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;

/// The calls in NCCL's logs: creations, collectives, messages and destroys. A log shows only that a
/// call was queued, so which of them finished is found by replay.
final class LogCalls {
  /// CUDA blocks a host that is this many launches ahead, so anything older must have finished.
  private static final int QUEUE_DEPTH = 1024;

  /// A send of up to this many elements may finish before its receive starts.
  private static final long BUFFERED = 1 << 17;

  /// A rank that has made this many more launches has got past such a send.
  private static final int MOVED_ON = 8;

  private record Event(LoggedCommunicator handle, Operation operation, Location at) {}

  private final TraceBuilder builder;
  private final Calls calls;
  private final List<NcclProcess> processes;
  private final Map<Integer, NcclProcess> byRank = new TreeMap<>();
  private final LogGroups groups;
  private final LogEnds ends;
  private final Map<LogGroups.Group, Integer> creations = new HashMap<>();
  private final Map<LogGroups.Group, Integer> numbers = new HashMap<>();
  private final BitSet unaccounted = new BitSet();

  LogCalls(TraceBuilder builder) {
    this.builder = builder;
    this.calls = builder.calls;
    // A process may have written to two files, or its log may have been copied.

    Comparator<NcclProcess> fullness =
        Comparator.comparingInt(process -> process.handles().size() + process.calls().size());
    for (NcclProcess process : builder.evidence.processes()) {
      byRank.merge(builder.identities.rank(process), process, BinaryOperator.maxBy(fullness));
    }
    byRank.remove(Emitter.UNKNOWN);
    processes = List.copyOf(byRank.values());
    groups = new LogGroups(builder, processes);
    ends = new LogEnds(builder, processes, groups);
  }

  LogEnds ends() {
    return ends;
  }

  /// A logged collective, with its position on its communicator.
  record Logged(RankList members, int position, Signature signature, Location at) {}

  /// The rank's last collectives. None if its log may have lost some, holds messages too, or has
  /// two communicators with the same members.
  List<Logged> lastCollectives(int rank, int most) {
    NcclProcess process = byRank.get(rank);
    if (process == null || builder.evidence.has(FactType.CALLS_LOST)) {
      return List.of();
    }
    LoggedCalls logged = process.calls();
    Map<RankList, Integer> handles = new HashMap<>();
    int[] positions = new int[process.handles().size()];
    List<Logged> last = new ArrayList<>();
    for (int call = 0; call < logged.size(); call++) {
      LoggedCommunicator handle = process.handles().get(logged.handle(call));
      LogGroups.Group group = groups.of(handle);
      if (group == null
          || group.members == null
          || handle.created() == null
          || isMessage(logged, call)
          || (positions[handle.number]++ == 0
              && handles.put(group.members, handle.number) != null)) {
        return List.of();
      }
      if (call >= logged.size() - most) {
        last.add(
            new Logged(
                group.members,
                positions[handle.number],
                logged.signature(call),
                Location.of(process.first().file(), logged.line(call))));
      }
    }
    return last;
  }

  /// Whether every rank's log holds its calls from the start.
  boolean areWhole() {
    return byRank.size() == builder.size()
        && !builder.evidence.has(FactType.CALLS_LOST)
        && processes.stream()
            .allMatch(
                process ->
                    process.calls().size() > 0
                        && process.handles().stream().allMatch(handle -> handle.created() != null));
  }

  /// Adds the creations that never ended, which dumps do not record.
  void addUnfinishedCreations() {
    for (NcclProcess process : processes) {
      for (Event event : events(process)) {
        LogGroups.Group group = groups.of(event.handle());
        if (group != null && !group.completed) {
          add(process, event);
        }
      }
    }
  }

  /// Adds everything, and tells whether that included collectives or messages.
  boolean addAll() {
    boolean logged = processes.stream().anyMatch(process -> process.calls().size() > 0);
    Alignment alignment = logged ? Alignment.of(builder, processes) : Alignment.NONE;
    for (NcclProcess process : processes) {
      add(process, alignment);
      process.dropCalls();
    }
    if (alignment == Alignment.NONE) {
      return false;
    }
    processes.stream().filter(process -> !process.handles().isEmpty()).forEach(this::account);
    builder.accounted.andNot(unaccounted);
    if (!unaccounted.isEmpty()) {
      builder.gaps.add(
          "Some calls of "
              + RankList.sorted(unaccounted).named()
              + " were left out, because the log does not show who else is in their communicator.");
    }
    return true;
  }

  /// Before 2.23 a creation is only logged once all members have met, so absence proves nothing.
  void accountForCreations() {
    boolean logsArrival =
        builder.evidence.facts(FactType.VERSION).stream()
            .allMatch(version -> NaturalOrder.compare(version.value(), "2.23") >= 0);
    boolean folded = builder.evidence.has(FactType.LINES_FOLDED);
    // A file that has lost its start may have lost the line of an arrival too.
    Set<String> withStart =
        builder.evidence.facts().stream()
            .filter(fact -> fact.is(FactType.VERSION) || fact.is(FactType.INTERFACE))
            .map(fact -> fact.at().file())
            .collect(toSet());
    if (logsArrival && !folded) {
      processes.stream()
          .filter(process -> withStart.contains(process.first().file()))
          .forEach(this::account);
    }
  }

  private void account(NcclProcess process) {
    builder.accounted.set(builder.identities.rank(process));
    process
        .handles()
        .forEach(handle -> builder.accounted.set(builder.identities.rank(process, handle)));
  }

  private static List<Event> events(NcclProcess process) {
    List<Event> events = new ArrayList<>();
    for (LoggedCommunicator handle : process.handles()) {
      Location at = handle.created();
      if (at != null) {
        events.add(new Event(handle, Operation.NCCL_INIT, at));
      }
      if (handle.destroyed != null) {
        events.add(new Event(handle, Operation.DESTROY, handle.destroyed));
      }
    }
    events.sort(Comparator.comparingInt(event -> event.at().line()));
    return events;
  }

  private void add(NcclProcess process, Event event) {
    LogGroups.Group group = groups.of(event.handle());
    if (group != null) {
      boolean creates = event.operation() == Operation.NCCL_INIT;
      int communicator =
          creates
              ? number(creations, group, Communicator.Kind.HOST)
              : number(numbers, group, Communicator.Kind.DEVICE);
      int call =
          builder.call(
              builder.identities.rank(process, event.handle()),
              communicator,
              Signature.of(event.operation()),
              Calls.HOST,
              event.at());
      if (group.completed || !creates) {
        calls.complete(call, 0);
      }
    }
  }

  private int number(
      Map<LogGroups.Group, Integer> known, LogGroups.Group group, Communicator.Kind kind) {
    return known.computeIfAbsent(
        group,
        _ ->
            builder.communicator(group.name, kind, requireNonNull(group.members), group.isKnown()));
  }

  private void add(NcclProcess process, Alignment alignment) {
    LoggedCalls logged = process.calls();
    int[] ranks =
        process.handles().stream()
            .mapToInt(handle -> builder.identities.rank(process, handle))
            .toArray();
    int[] communicators =
        process.handles().stream()
            .map(groups::of)
            .mapToInt(
                group ->
                    group == null
                        ? Communicator.NONE
                        : number(numbers, group, Communicator.Kind.DEVICE))
            .toArray();
    ArrayDeque<Event> events = new ArrayDeque<>(events(process));
    int file = calls.files().intern(process.first().file());
    int count = alignment == Alignment.NONE ? 0 : logged.size();
    int finished = launchedBefore(logged, count, QUEUE_DEPTH);
    int movedOn = launchedBefore(logged, count, MOVED_ON);
    int[] positions = new int[ranks.length];
    IntColumn signatures = new IntColumn();
    for (int index = 0; index < count; index++) {
      int line = logged.line(index);
      while (!events.isEmpty() && events.getFirst().at().line() <= line) {
        add(process, events.removeFirst());
      }
      int handle = logged.handle(index);
      if (communicators[handle] == Communicator.NONE) {
        unaccounted.set(ranks[handle]);
        continue;
      }
      int call =
          calls.add(
              ranks[handle],
              communicators[handle],
              signature(logged, index, signatures),
              Calls.STREAM + logged.stream(index));
      calls.setRecord(call, file, line);
      boolean buffered = false;
      if (isMessage(logged, index)) {
        describeMessage(call, logged, index);
        buffered =
            calls.operation(call) == Operation.SEND && calls.signature(call).count() <= BUFFERED;
      } else {
        calls.setSequence(
            call,
            alignment == Alignment.BY_LAUNCH ? logged.launch(index) + 1 : ++positions[handle]);
      }
      if (index < (buffered ? movedOn : finished)) {
        calls.setState(call, CallState.COMPLETED);
      }
    }
    events.forEach(event -> add(process, event));
  }

  /// How many of the first `count` calls lie more than `launches` launches before the last.
  private static int launchedBefore(LoggedCalls logged, int count, int launches) {
    int index = count;
    for (int seen = 0; index > 0 && seen <= launches; ) {
      seen += isGrouped(logged, --index) ? 0 : 1;
    }
    return index;
  }

  /// The signature's number in the trace. `known` holds those found so far, plus one.
  private int signature(LoggedCalls logged, int index, IntColumn known) {
    int number = logged.signatureNumber(index);
    if (known.get(number) == 0) {
      Signature signature = logged.signature(index);
      Signature agreed =
          isMessage(logged, index)
              ? Signature.of(signature.operation(), signature.count(), signature.dtype())
              : signature;
      known.set(number, calls.signatures().intern(agreed) + 1);
    }
    return known.get(number) - 1;
  }

  private void describeMessage(int call, LoggedCalls logged, int index) {
    RankList members = builder.communicators.get(calls.communicator(call)).members();
    int peer = logged.signature(index).root();
    if (peer >= 0 && peer < members.size()) {
      calls.setPeer(call, members.get(peer));
    }
    if (isGrouped(logged, index)) {
      calls.setFused(call);
    }
  }

  /// The log does not mark groups. Neighbouring messages count as one unless `opCount` parts them,
  /// which can hide a deadlock but never invents one.
  static boolean isGrouped(LoggedCalls logged, int index) {
    return index > 0
        && isMessage(logged, index)
        && isMessage(logged, index - 1)
        && (logged.launch(index) == logged.launch(index - 1)
            || logged.handle(index) != logged.handle(index - 1));
  }

  static boolean isMessage(LoggedCalls logged, int index) {
    return logged.signature(index).operation().role() == Operation.Role.POINT_TO_POINT;
  }
}
