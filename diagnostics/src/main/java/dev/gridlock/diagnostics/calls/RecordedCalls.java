package dev.gridlock.diagnostics.calls;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.gridlock.diagnostics.evidence.Dump;
import dev.gridlock.diagnostics.evidence.Evidence;
import dev.gridlock.diagnostics.evidence.Fact;
import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.diagnostics.lives.Life;
import dev.gridlock.diagnostics.lives.Lives;
import dev.gridlock.diagnostics.lives.Motion;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Ending;
import dev.gridlock.simulator.trace.Observation;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.Signature;
import java.util.BitSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/// Gathers the calls of a job that was not captured. Each source adds what the more exact ones
/// lack: dumps, NCCL's logs, the watchdog, RAS, stacks, and bare timeouts.
@SuppressWarnings("BadInstanceof") // It tests for null and names the value in one step.
public final class RecordedCalls {
  private final TraceBuilder builder;
  private final Evidence evidence;
  private final Lives lives;
  private final LogCalls logs;

  /// How the job ended, as far as that is known without its calls.
  private final Ending known;

  private RecordedCalls(TraceBuilder builder) {
    this.builder = builder;
    evidence = builder.evidence;
    lives = builder.lives;
    logs = new LogCalls(builder);
    known = lives.ending(Motion.UNKNOWN);
  }

  /// Returns what the calls show of the job.
  public static Motion add(TraceBuilder builder) {
    return new RecordedCalls(builder).addAll();
  }

  private Motion addAll() {
    Motion motion = evidence.dumps().isEmpty() || onlyLogsCoverAll() ? addLogs() : addDumps();
    if (known == Ending.PROGRESSED) {
      return motion;
    }
    boolean recordsWait = !builder.waiting().isEmpty();
    StackCalls.add(builder, known == Ending.STOPPED || lives.isCancelled());
    addVictims();
    if (builder.waiting().isEmpty()) {
      return motion;
    }
    logs.ends().describe();
    if (recordsWait) {
      return motion;
    }
    return lives.isCancelled() ? Motion.STANDING : Motion.UNKNOWN;
  }

  /// A log with messages cannot be lined up with other ranks' dumps. If such a rank has no dump,
  /// the logs are the only record in which all ranks can be compared.
  private boolean onlyLogsCoverAll() {
    Set<Integer> dumped = evidence.dumps().stream().map(Dump::rank).collect(toSet());
    boolean only =
        known == Ending.STOPPED
            && logs.areWhole()
            && IntStream.range(0, builder.size())
                .anyMatch(
                    rank ->
                        !dumped.contains(rank)
                            && lives.of(rank).symptom() != null
                            && logs.lastCollectives(rank, 1).isEmpty());
    if (only) {
      builder.gaps.add(
          "Some ranks left no Flight Recorder dump, so the calls were taken from the logs.");
    }
    return only;
  }

  private Motion addDumps() {
    boolean moved = DumpCalls.add(builder, logs);
    boolean whole =
        builder.accounted.cardinality() == builder.size()
            && (builder.size() > 1 || !evidence.dumps().getFirst().members().isEmpty());
    boolean anyCall =
        builder.calls.size() > 0
            || evidence.dumps().stream()
                .flatMap(dump -> dump.completed().values().stream())
                .anyMatch(position -> position > 0);
    logs.addUnfinishedCreations();
    if (known != Ending.PROGRESSED && builder.waiting().isEmpty()) {
      WatchdogCalls.add(builder);
    } else if (known != Ending.PROGRESSED) {
      WatchdogCalls.markStuck(builder);
    }
    if (builder.waiting().isEmpty()) {
      boolean finished = evidence.dumps().stream().noneMatch(dump -> dump.entries().isIssuedOnly());
      return whole && anyCall && finished ? Motion.ADVANCING : Motion.UNKNOWN;
    }
    // Dumps are written when a job times out, so calls that are pending in them are stuck.
    return !moved || lives.isCancelled() ? Motion.STANDING : Motion.UNKNOWN;
  }

  private Motion addLogs() {
    builder.observe(FactType.CALLS_INFERRED, Observation.NO_RANK, "", null);
    boolean hasCalls = logs.addAll();
    if (known == Ending.PROGRESSED) {
      builder.pending().filter(_ -> hasCalls).forEach(call -> builder.calls.complete(call, 0));
      return Motion.UNKNOWN;
    }
    boolean ended = known == Ending.STOPPED || lives.isCancelled();
    if (hasCalls) {
      logs.ends().drain(ended || evidence.has(FactType.STACK));
    }
    boolean ragged = hasCalls && isRagged();
    if (builder.waiting().isEmpty()) {
      WatchdogCalls.add(builder);
      if (ended && builder.waiting().isEmpty()) {
        new RasCalls(builder).add();
      }
    } else {
      if (builder.accounted.isEmpty()) {
        logs.accountForCreations();
      }
      WatchdogCalls.markStuck(builder);
    }
    return lives.isCancelled() && !ragged && !builder.waiting().isEmpty()
        ? Motion.STANDING
        : Motion.UNKNOWN;
  }

  /// Whether the logs end at many different calls, as when buffered output is lost. In a hang,
  /// ranks stop at the same call or are held back just before it.
  private boolean isRagged() {
    Calls calls = builder.calls;
    Map<Integer, Map<Integer, Long>> depths =
        builder
            .pending()
            .filter(call -> calls.peer(call) == Calls.NONE)
            .boxed()
            .collect(
                groupingBy(calls::communicator, groupingBy(calls::rank, Collectors.counting())));
    return depths.values().stream().anyMatch(byRank -> Set.copyOf(byRank.values()).size() > 1);
  }

  /// A rank that timed out was waiting, even if nothing shows for whom. A frozen one was not.
  private void addVictims() {
    BitSet waiting = builder.waiting();
    for (int rank = waiting.nextClearBit(0);
        rank < builder.size();
        rank = waiting.nextClearBit(rank + 1)) {
      Life life = lives.of(rank);
      if (life.symptom() instanceof Fact symptom && life.hasTimedOut()) {
        builder.setStack(
            builder.call(
                rank, Communicator.NONE, Signature.of(Operation.SYNC), Calls.HOST, symptom.at()),
            life.failedCall());
      } else if (life.isFrozen()) {
        builder.accounted.set(rank);
      }
    }
  }
}
