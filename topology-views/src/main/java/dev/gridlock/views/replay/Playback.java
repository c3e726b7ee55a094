package dev.gridlock.views.replay;

import dev.gridlock.simulator.analysis.Analysis;
import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.report.RankGroup;
import dev.gridlock.simulator.report.Report;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.RankState;
import dev.gridlock.simulator.trace.Trace;
import java.util.BitSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// A trace with its report, indexed for drawing and for stepping through. Making one takes time in
/// proportion to the calls, so do it off the UI thread. It never changes.
public final class Playback {
  private final Analysis analysis;
  private final Report report;
  private final CallSlots lanes;
  private final Clock steps;
  private final @Nullable Clock times;
  private final long[] timeOfStep;
  private final Hosts hosts;
  private final Arrivals arrivals;
  private final CallKeys callKeys;
  private final BitSet memory;
  private final BitSet culprits = new BitSet();
  private final BitSet victims = new BitSet();
  private final int[] groupOfRank;
  private final int[] stuckSlots;
  private final @Nullable Divergence divergence;
  private final Moment end;

  /// The report may say more than the analysis alone, as a diagnosis does.
  public Playback(Analysis analysis, Report report) {
    this.analysis = analysis;
    this.report = report;
    Trace trace = analysis.trace();
    lanes = new CallSlots(trace);
    steps =
        trace.hasAccesses()
            ? ThreadStepper.clock(trace, analysis.matching(), lanes)
            : Stepper.clock(trace, analysis.matching(), lanes);
    times = Clock.recorded(trace, lanes);
    timeOfStep = times == null ? new long[0] : timeOfEachStep(times);
    arrivals = new Arrivals(trace.calls(), analysis.matching(), lanes, steps);
    callKeys = new CallKeys(trace, lanes);
    memory = memoryOf(trace);
    hosts = new Hosts(trace, memory);
    report.culprits().stream().forEach(culprits::set);
    report.victims().stream().forEach(victims::set);
    groupOfRank = new int[ranks()];
    for (int group = 0; group < report.groups().size(); group++) {
      int number = group + 1;
      report.groups().get(group).ranks().stream().forEach(rank -> groupOfRank[rank] = number);
    }
    stuckSlots =
        IntStream.range(0, ranks())
            .map(this::findStuckCall)
            .map(call -> call == Calls.NONE ? CallSlots.NONE : lanes.slot(call))
            .toArray();
    divergence = Divergence.in(this);
    end = new Moment(this, lastStep());
  }

  public Analysis analysis() {
    return analysis;
  }

  public Trace trace() {
    return analysis.trace();
  }

  public Matching matching() {
    return analysis.matching();
  }

  public Report report() {
    return report;
  }

  public int ranks() {
    return trace().roster().size();
  }

  public Hosts hosts() {
    return hosts;
  }

  public CallSlots lanes() {
    return lanes;
  }

  public Clock steps() {
    return steps;
  }

  /// The trace's own clock, if it has one.
  public @Nullable Clock times() {
    return times;
  }

  /// The step at which the trace ends, and which the report describes.
  public int lastStep() {
    return (int) steps.length();
  }

  /// The step at which a call was made.
  public int stepOf(int call) {
    return (int) steps.start(lanes.slot(call));
  }

  /// By when, on the trace's own clock, all calls up to this step had been made.
  public long timeOf(int step) {
    return timeOfStep[step];
  }

  public Moment at(int step) {
    return step >= lastStep() ? end : new Moment(this, Math.max(0, step));
  }

  public Moment end() {
    return end;
  }

  /// Where the ranks of the first finding diverged, or null if there is no such point.
  public @Nullable Divergence divergence() {
    return divergence;
  }

  public boolean isCulprit(int rank) {
    return culprits.get(rank);
  }

  public boolean isVictim(int rank) {
    return victims.get(rank);
  }

  public BitSet hostsAtFault() {
    BitSet guilty = new BitSet();
    culprits.stream().map(hosts::of).forEach(guilty::set);
    return guilty;
  }

  /// The culprits, if there are no more than `most`; otherwise none.
  public int[] fewCulprits(int most) {
    return culprits.cardinality() <= most ? culprits.stream().toArray() : new int[0];
  }

  /// The call that a blocked rank never leaves, or [Calls#NONE].
  public int stuckCall(int rank) {
    return stuckSlots[rank] == CallSlots.NONE ? Calls.NONE : lanes.call(stuckSlots[rank]);
  }

  /// Whether this "communicator" is only how the trace names a buffer or a semaphore.
  public boolean isMemory(int communicator) {
    return memory.get(communicator);
  }

  /// Without buffers and semaphores.
  public int communicatorCount() {
    return trace().communicators().size() - memory.cardinality();
  }

  int stuckSlot(int rank) {
    return stuckSlots[rank];
  }

  Arrivals arrivals() {
    return arrivals;
  }

  CallKeys callKeys() {
    return callKeys;
  }

  int groupNumber(int rank) {
    return groupOfRank[rank];
  }

  /// The ranks that the report puts at the same place as this one.
  public @Nullable RankGroup groupOf(int rank) {
    return groupOfRank[rank] == 0 ? null : report.groups().get(groupOfRank[rank] - 1);
  }

  /// "broadcast on node", "send to rank 3".
  public String describe(int call) {
    Calls calls = trace().calls();
    Operation operation = calls.operation(call);
    if (operation == Operation.PUT || operation == Operation.READ) {
      return "%s %s[%d] on rank %d"
          .formatted(
              operation,
              trace().communicatorOf(call).name(),
              calls.signature(call).tag(),
              calls.peer(call));
    }
    if (operation.role() != Operation.Role.POINT_TO_POINT || calls.peer(call) == Calls.NONE) {
      return title(call);
    }
    return operation
        + (operation.sends() ? " to " : " from ")
        + (calls.peer(call) == Calls.ANY_SOURCE ? "any rank" : "rank " + calls.peer(call));
  }

  /// Like [#describe], but true of every rank that stands at the same place: "send on world".
  public String title(int call) {
    Calls calls = trace().calls();
    return calls.operation(call)
        + (calls.communicator(call) == Communicator.NONE
            ? ""
            : " on " + trace().communicatorOf(call).name());
  }

  /// The analysis knows calls that wait for a partner. A stack may show a rank stuck in another.
  private int findStuckCall(int rank) {
    if (trace().roster().state(rank) != RankState.BLOCKED) {
      return Calls.NONE;
    }
    int call = analysis.waits().blockingCall(rank);
    for (int slot = lanes.end(rank) - 1; call == Calls.NONE && slot >= lanes.first(rank); slot--) {
      call = steps.end(slot) == Clock.NEVER ? lanes.call(slot) : Calls.NONE;
    }
    return call;
  }

  private static BitSet memoryOf(Trace trace) {
    BitSet memory = new BitSet();
    Calls calls = trace.calls();
    int end = trace.hasAccesses() ? calls.size() : 0;
    for (int call = 0; call < end; call++) {
      if (calls.signature(call).access() != null && calls.communicator(call) != Communicator.NONE) {
        memory.set(calls.communicator(call));
      }
    }
    return memory;
  }

  private long[] timeOfEachStep(Clock clock) {
    long[] reached = new long[lastStep() + 1];
    for (int slot = 0; slot < lanes.size(); slot++) {
      int step = (int) steps.start(slot);
      reached[step] = Math.max(reached[step], clock.start(slot));
    }
    reached[lastStep()] = clock.length();
    for (int step = 1; step < reached.length; step++) {
      reached[step] = Math.max(reached[step], reached[step - 1]);
    }
    return reached;
  }
}
