package dev.gridlock.diagnostics.profiler;

import static java.util.Objects.requireNonNull;

import dev.gridlock.diagnostics.input.NaturalOrder;
import dev.gridlock.diagnostics.profiler.InspectorReader.Line;
import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.timeline.Profile;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.Origin;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Signature;
import dev.gridlock.simulator.trace.Trace;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/// Joins the lines of NCCL Inspector into a trace. It keeps the calls that all recorded members
/// wrote.
final class InspectorJoin {
  /// What the members of one match share. A collective has no sender or receiver.
  private record Key(
      String communicator, Operation operation, int sender, int receiver, long sequence) {}

  private record Timed(Line line, int match, long start) {}

  private final Map<InspectorReader.ProcessId, Integer> ranks = new HashMap<>();

  /// For each communicator, the rank at each recorded position.
  private final Map<String, SortedMap<Integer, Integer>> members = new LinkedHashMap<>();

  private final List<String> gaps;
  private int worldSize;

  private InspectorJoin(List<String> gaps) {
    this.gaps = gaps;
  }

  static Profile join(List<Line> lines, Origin origin, List<String> gaps) {
    InspectorJoin join = new InspectorJoin(gaps);
    join.numberRanks(lines);
    boolean timed = 2 * lines.stream().filter(line -> line.start() > 0).count() > lines.size();
    List<List<Line>> matches =
        join.matches(timed ? lines.stream().filter(line -> line.start() > 0).toList() : lines);
    Trace trace = join.trace(timed ? asRecorded(matches) : join.laidOut(matches), origin);
    return Profile.ofCalls(
        trace, Matching.of(trace), timed ? Profile.Detail.CALLS : Profile.Detail.DURATIONS);
  }

  /// Inspector writes no job-wide rank, so a communicator of all processes has to give it.
  private void numberRanks(List<Line> lines) {
    Map<String, Map<InspectorReader.ProcessId, Line>> seats = new LinkedHashMap<>();
    lines.forEach(
        line ->
            seats
                .computeIfAbsent(line.communicator(), _ -> new HashMap<>())
                .putIfAbsent(line.process(), line));
    List<InspectorReader.ProcessId> processes =
        lines.stream()
            .map(Line::process)
            .distinct()
            .sorted(
                Comparator.comparing(InspectorReader.ProcessId::host, NaturalOrder::compare)
                    .thenComparingLong(InspectorReader.ProcessId::pid))
            .toList();
    Map<InspectorReader.ProcessId, Line> world =
        seats.values().stream()
            .filter(
                own ->
                    own.values().stream().map(Line::member).distinct().count() == processes.size())
            .findFirst()
            .orElse(null);
    if (world == null) {
      processes.forEach(process -> ranks.put(process, ranks.size()));
      worldSize = ranks.size();
      gaps.add(
          "No recorded communicator holds all processes, so ranks are numbered by host and process id. They may differ from the job's own.");
    } else {
      world.forEach((process, line) -> ranks.put(process, line.member()));
      worldSize = world.values().stream().mapToInt(Line::members).max().orElse(0);
    }
    seats.forEach(
        (communicator, own) ->
            own.values()
                .forEach(
                    line ->
                        members
                            .computeIfAbsent(communicator, _ -> new TreeMap<>())
                            .put(line.member(), rank(line))));
  }

  private int rank(Line line) {
    return requireNonNull(ranks.get(line.process()));
  }

  private SortedMap<Integer, Integer> membersOf(Line line) {
    return requireNonNull(members.get(line.communicator()));
  }

  /// Messages meet in order. Only the last are kept in a long run, so they are counted from the
  /// end.
  private List<List<Line>> matches(List<Line> lines) {
    Map<Key, Long> counts = new HashMap<>();
    Map<Key, Map<Integer, Line>> matches = new LinkedHashMap<>();
    for (Line line : lines.stream().distinct().toList().reversed()) {
      Key key = new Key(line.communicator(), line.operation(), -1, -1, line.sequence());
      if (line.operation().role() == Operation.Role.POINT_TO_POINT) {
        boolean sends = line.operation() == Operation.SEND;
        int sender = sends ? line.member() : line.peer();
        int receiver = sends ? line.peer() : line.member();
        long count =
            counts.merge(
                new Key(line.communicator(), line.operation(), sender, receiver, 0), 1L, Long::sum);
        key = new Key(line.communicator(), Operation.SEND, sender, receiver, count);
      }
      matches.computeIfAbsent(key, _ -> new TreeMap<>()).put(rank(line), line);
    }
    List<List<Line>> complete = new ArrayList<>();
    matches.forEach(
        (key, own) -> {
          List<Line> joined = List.copyOf(own.values());
          if (joined.size()
              == (key.operation == Operation.SEND ? 2 : membersOf(joined.getFirst()).size())) {
            complete.add(joined);
          }
        });
    return complete.reversed();
  }

  private static List<Timed> asRecorded(List<List<Line>> matches) {
    return IntStream.range(0, matches.size())
        .boxed()
        .flatMap(
            match -> matches.get(match).stream().map(line -> new Timed(line, match, line.start())))
        .toList();
  }

  /// Without times, each match ends for all its members together, as early as their durations
  /// allow. The communicators' calls are interleaved evenly, since their order was not written.
  private List<Timed> laidOut(List<List<Line>> matches) {
    Map<String, Integer> totals = new HashMap<>();
    int[] positions =
        matches.stream()
            .mapToInt(match -> totals.merge(match.getFirst().communicator(), 1, Integer::sum))
            .toArray();
    ToDoubleFunction<Integer> progress =
        match ->
            (double) positions[match]
                / totals.getOrDefault(matches.get(match).getFirst().communicator(), 1);
    long[] clocks = new long[worldSize];
    List<Timed> timed = new ArrayList<>();
    for (int match :
        IntStream.range(0, matches.size())
            .boxed()
            .sorted(Comparator.comparingDouble(progress))
            .toList()) {
      long end =
          matches.get(match).stream()
              .mapToLong(line -> clocks[rank(line)] + 1 + line.duration())
              .max()
              .orElse(0);
      for (Line line : matches.get(match)) {
        timed.add(new Timed(line, match, end - line.duration()));
        clocks[rank(line)] = end;
      }
    }
    return timed;
  }

  private Trace trace(List<Timed> timed, Origin origin) {
    Calls calls = new Calls();
    List<Communicator> communicators = new ArrayList<>();
    Map<String, Integer> numbers = new HashMap<>();
    for (Timed one : timed.stream().sorted(Comparator.comparingLong(Timed::start)).toList()) {
      Line line = one.line;
      int communicator =
          numbers.computeIfAbsent(
              line.communicator(),
              id -> {
                RankList list =
                    RankList.of(
                        membersOf(line).values().stream()
                            .mapToInt(Integer::intValue)
                            .distinct()
                            .toArray());
                String name =
                    !line.name().isEmpty()
                        ? line.name()
                        : list.size() == worldSize ? "world" : "group of " + line.members();
                communicators.add(
                    new Communicator(
                        name,
                        Communicator.Kind.DEVICE,
                        list,
                        Communicator.NONE,
                        Communicator.Membership.KNOWN));
                return communicators.size() - 1;
              });
      int call =
          calls.add(
              rank(line),
              communicator,
              calls
                  .signatures()
                  .intern(Signature.of(line.operation(), line.bytes(), Signature.BYTES)),
              Calls.STREAM);
      calls.setSequence(call, one.match + 1);
      if (line.operation().role() == Operation.Role.POINT_TO_POINT) {
        calls.setPeer(call, membersOf(line).getOrDefault(line.peer(), Calls.NONE));
      }
      calls.setRecord(call, calls.files().intern(line.file()), 0);
      calls.setStart(call, one.start);
      calls.complete(call, one.start + line.duration());
    }
    Map<Integer, String> hosts = new HashMap<>();
    ranks.forEach((process, rank) -> hosts.put(rank, process.host()));
    return ProfiledTraces.of(origin, worldSize, hosts, communicators, calls, gaps);
  }
}
