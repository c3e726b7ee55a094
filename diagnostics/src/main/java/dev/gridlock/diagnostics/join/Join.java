package dev.gridlock.diagnostics.join;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.gridlock.diagnostics.evidence.Evidence;
import dev.gridlock.diagnostics.evidence.Fact;
import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.diagnostics.evidence.Handle;
import dev.gridlock.diagnostics.evidence.LoggedCalls;
import dev.gridlock.diagnostics.evidence.NcclProcess;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Ending;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.simulator.trace.Observation;
import dev.gridlock.simulator.trace.Origin;
import dev.gridlock.simulator.trace.RankState;
import dev.gridlock.simulator.trace.Roster;
import dev.gridlock.simulator.trace.Trace;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// Makes one trace of the evidence of one attempt.
public final class Join {
  /// After one of these, a clean shutdown does not mean that the job went well.
  private static final Set<FactType> FATAL =
      EnumSet.of(
          FactType.DUPLICATE_GPU,
          FactType.NO_INTERFACE,
          FactType.RDMA_RETRIES,
          FactType.SHM_FULL,
          FactType.NVLS_FAILED,
          FactType.MNNVL_FAILED,
          FactType.NVSHMEM_FAILED,
          FactType.GPU_ERROR,
          FactType.VERSIONS_DIFFER,
          FactType.BOOTSTRAP_GARBLED,
          FactType.TRUNCATED,
          FactType.FINGERPRINT,
          FactType.NO_UNIQUE_ID,
          FactType.TIMEOUT,
          FactType.WATCHDOG_STUCK,
          FactType.WATCHDOG_ABORTED);

  /// Fetches the text of lines, which calls do not keep. It leaves out those that it cannot find.
  public interface Quoter {
    List<Location> quote(List<Location> lines);
  }

  private final TraceBuilder builder;
  private final Evidence evidence;
  private final RasCalls ras;
  private final StackCalls stacks;
  private final BitSet finished = new BitSet();
  private final Map<Integer, Fact> deaths;
  private final List<Location> lastCalls = new ArrayList<>();
  private final boolean failed;
  private final boolean completed;

  /// Whether logged calls end at many different points, as when buffered output is lost.
  private boolean ragged;

  /// Whether the job went on while its dumps were written.
  private boolean moved;

  /// @param stuck whether something else has shown that the job stopped
  Join(Evidence evidence, boolean stuck) {
    this.evidence = evidence;
    builder = new TraceBuilder(evidence);
    if (stuck) {
      builder.observe(FactType.STANDSTILL, Observation.NO_RANK, "", null);
    }
    ras = new RasCalls(builder);
    stacks = new StackCalls(builder);
    boolean allFinished = findFinished();
    // PyTorch also shuts its communicators down after an error.
    Stream.of(
            FactType.TIMEOUT, FactType.PEER_LOST, FactType.EXCEPTION, FactType.STOPPED_BY_LAUNCHER)
        .flatMap(sign -> evidence.facts(sign).stream())
        .mapToInt(builder.identities::rank)
        .filter(rank -> rank >= 0)
        .forEach(finished::clear);
    boolean exited =
        evidence.facts(FactType.EXIT).stream().anyMatch(exit -> !exit.value().equals("0"));
    // PyTorch puts the rank only before an exception that nothing caught.
    boolean raised =
        evidence.facts(FactType.EXCEPTION).stream().anyMatch(fact -> fact.emitter().rank() >= 0);
    boolean broke =
        stuck
            || exited
            || raised
            || FATAL.stream().anyMatch(evidence::has)
            || evidence.watchdogs().stream().anyMatch(report -> report.failed() >= 0);
    completed = !broke && (allFinished || evidence.has(FactType.FINISHED));
    deaths = completed ? Map.of() : new Deaths(builder).all();
    failed = broke || !deaths.isEmpty() || (!completed && evidence.has(FactType.EXCEPTION));
  }

  /// A process has finished if the last thing it did was to destroy its largest communicator.
  private boolean findFinished() {
    boolean all = true;
    boolean any = false;
    for (NcclProcess process : evidence.processes()) {
      int largest = process.largest();
      LoggedCalls calls = process.calls();
      int lastCall = calls.size() == 0 ? 0 : calls.line(calls.size() - 1);
      if (lastCall > 0) {
        lastCalls.add(Location.of(process.first().file(), lastCall));
      }
      int lastCreation =
          process.handles().stream()
              .map(Handle::created)
              .filter(Objects::nonNull)
              .mapToInt(Location::line)
              .max()
              .orElse(0);
      List<Handle> closed =
          process.handles().stream()
              .filter(
                  handle ->
                      handle.size == largest
                          && handle.destroyed != null
                          && handle.destroyed.line() > Math.max(lastCall, lastCreation))
              .toList();
      closed.stream()
          .mapToInt(handle -> builder.identities.rank(process, handle))
          .filter(rank -> rank >= 0)
          .forEach(finished::set);
      all &= largest == 0 || !closed.isEmpty();
      any |= !closed.isEmpty();
    }
    return any && all;
  }

  Trace trace(Origin origin, List<String> gaps, Quoter quoter) {
    describeProcesses(builder);
    boolean progressed =
        completed
            || (!failed
                && ras.advances()
                && ras.standing() == null
                && !evidence.has(FactType.CANCELLED));
    addCalls(progressed);
    deaths.forEach((rank, death) -> builder.observe(death, rank));
    BitSet waiting = builder.waiting();
    if (!waiting.isEmpty()) {
      quoter
          .quote(Stream.concat(citable().stream(), lastCalls.stream()).toList())
          .forEach(line -> builder.observe(FactType.CALL, Observation.NO_RANK, "", line));
    }
    Roster roster = builder.identities.roster(Meshes.infer(builder));
    for (int rank = 0; rank < roster.size(); rank++) {
      roster.setState(rank, state(rank, waiting, progressed));
    }
    return builder.trace(
        origin, progressed ? Ending.PROGRESSED : ending(!waiting.isEmpty()), roster, gaps);
  }

  /// The lines that a finding may cite: each lane's first pending call.
  private List<Location> citable() {
    Calls calls = builder.calls;
    LongOpenHashSet lanes = new LongOpenHashSet();
    return builder
        .pending()
        .filter(call -> lanes.add((long) calls.rank(call) << 32 | calls.lane(call)))
        .mapToObj(calls::record)
        .filter(at -> at != null && at.line() > 0)
        .toList();
  }

  static void describeProcesses(TraceBuilder builder) {
    for (NcclProcess process : builder.evidence.processes()) {
      int rank = builder.identities.rank(process);
      builder.observe(
          Fact.of(
              FactType.PID,
              Integer.toString(process.emitter().pid()),
              process.emitter(),
              process.first()),
          rank);
      Set<Integer> met = new HashSet<>();
      for (Handle handle : process.handles()) {
        Location at = handle.created();
        if (at != null && met.add(builder.identities.rank(process, handle))) {
          builder.observe(
              Fact.of(FactType.WORLD, Integer.toString(process.largest()), process.emitter(), at),
              rank);
          builder.observe(
              Fact.of(FactType.BUS, handle.bus, process.emitter(), at),
              builder.identities.rank(process, handle));
        }
      }
    }
    if (!builder.identities.guessed().isEmpty()) {
      builder.observe(FactType.RANKS_GUESSED, Observation.NO_RANK, "", null);
      builder.gaps.add(
          "The log does not give every process's rank, so those were numbered by host and GPU.");
    }
  }

  /// Takes the calls from the best source that has any: dumps, logs, the watchdog, RAS, stacks.
  private void addCalls(boolean progressed) {
    LogCalls logs = new LogCalls(builder);
    if (!evidence.dumps().isEmpty()) {
      moved = DumpCalls.add(builder);
      logs.addUnfinishedCreations();
      if (builder.waiting().isEmpty() && !progressed) {
        WatchdogCalls.add(builder);
      } else if (!progressed) {
        WatchdogCalls.markStuck(builder);
      }
    } else {
      if (logs.addAll()) {
        settle(logs.ends(), progressed);
      }
      if (!progressed) {
        addReportedCalls(logs);
      }
    }
    if (!progressed
        && !stacks.areOvertaken(finished)
        && (evidence.dumps().isEmpty() || !builder.waiting().isEmpty())) {
      stacks.add();
    }
    if (!progressed && !builder.waiting().isEmpty()) {
      logs.ends().describe();
    }
    if (evidence.dumps().isEmpty()) {
      builder.observe(FactType.CALLS_INFERRED, Observation.NO_RANK, "", null);
    }
  }

  private void settle(LogEnds ends, boolean progressed) {
    if (progressed) {
      builder.pending().forEach(call -> builder.calls.complete(call, 0));
      return;
    }
    ends.drain(
        failed
            || evidence.has(FactType.STACK)
            || evidence.has(FactType.CANCELLED)
            || ras.standing() != null);
    // In a hang, ranks stop at the same call or are held back just before it.
    Map<Long, Integer> made = new HashMap<>();
    builder
        .pending()
        .filter(call -> builder.calls.peer(call) == Calls.NONE)
        .forEach(
            call ->
                made.merge(
                    (long) builder.calls.communicator(call) << 32 | builder.calls.rank(call),
                    1,
                    Integer::sum));
    ragged =
        made.entrySet().stream()
            .collect(
                groupingBy(
                    seat -> seat.getKey() >> 32, Collectors.mapping(Map.Entry::getValue, toSet())))
            .values()
            .stream()
            .anyMatch(depths -> depths.size() > 1);
  }

  private void addReportedCalls(LogCalls logs) {
    if (!builder.waiting().isEmpty()) {
      if (builder.accounted.isEmpty()) {
        logs.accountForCreations();
      }
      WatchdogCalls.markStuck(builder);
      return;
    }
    WatchdogCalls.add(builder);
    if (builder.waiting().isEmpty()
        && (failed || ras.standing() != null || evidence.has(FactType.CANCELLED))) {
      ras.add();
    }
    // The one rank that never timed out was not waiting. Had it died, something would say so.
    if (evidence.has(FactType.TIMEOUT)
        && !evidence.has(FactType.LINES_FOLDED)
        && builder.waiting().cardinality() == builder.size() - 1) {
      builder.accounted.set(builder.waiting().nextClearBit(0));
    }
  }

  private RankState state(int rank, BitSet waiting, boolean progressed) {
    if (deaths.containsKey(rank)) {
      return RankState.DEAD;
    }
    if (waiting.get(rank) && !progressed) {
      return RankState.BLOCKED;
    }
    if (completed || (finished.get(rank) && deaths.isEmpty())) {
      return RankState.FINISHED;
    }
    return progressed || builder.accounted.get(rank) ? RankState.RUNNING : RankState.UNKNOWN;
  }

  private Ending ending(boolean anyWaits) {
    boolean cancelled = evidence.has(FactType.CANCELLED);
    boolean dumped = !evidence.dumps().isEmpty();
    boolean anyFinished =
        builder.calls.size() > 0
            || evidence.dumps().stream()
                .flatMap(dump -> dump.completed().values().stream())
                .anyMatch(position -> position > 0);
    // Dumps are written when a job times out, so calls that are pending in them are stuck.
    if (failed
        || ras.standing() != null
        || (anyWaits && ((dumped && !moved) || stacks.isDeadlocked() || (cancelled && !ragged)))) {
      return Ending.STOPPED;
    }
    return dumped && !cancelled && anyFinished && !anyWaits ? Ending.PROGRESSED : Ending.UNKNOWN;
  }
}
