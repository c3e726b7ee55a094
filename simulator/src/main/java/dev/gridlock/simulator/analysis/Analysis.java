package dev.gridlock.simulator.analysis;

import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.report.Candidate;
import dev.gridlock.simulator.report.JobEnd;
import dev.gridlock.simulator.report.Ranker;
import dev.gridlock.simulator.report.Report;
import dev.gridlock.simulator.trace.RankState;
import dev.gridlock.simulator.trace.Trace;
import java.util.List;
import java.util.Optional;

/// A trace with its matching, its wait-for graph and its report.
public final class Analysis {
  private final Trace trace;
  private final Matching matching;
  private final WaitForGraph waits;
  private final DeviceFindings device;
  private final Blame blame;
  private final List<Candidate> candidates;
  private final Report report;

  private Analysis(Trace trace) {
    this.trace = trace;
    this.matching = Matching.of(trace);
    InFlightCalls inFlight = new InFlightCalls(trace, matching);
    this.waits = new WaitForGraph(trace, matching, inFlight);
    this.blame = new Blame(trace, matching, waits);
    this.device = new DeviceFindings(trace, matching);
    this.candidates = device.mergedWith(blame.findings());
    this.report =
        Ranker.report(
            candidates,
            JobEnd.of(trace.ending(), anyoneWaits()),
            RankGroups.of(trace, inFlight),
            Hazards.notes(trace, matching, blame.faults()),
            trace.gaps());
  }

  public static Analysis of(Trace trace) {
    return new Analysis(trace);
  }

  public boolean anyoneWaits() {
    return !waits.all().isEmpty() || !trace.roster().ranksThatAre(RankState.BLOCKED).isEmpty();
  }

  /// The causes that the calls alone point to.
  public List<Candidate> candidates() {
    return candidates;
  }

  /// The earliest calls that disagree, whether or not anyone waits in them. It is for traces whose
  /// arguments are exact. With a dead rank, only the calls in which it died count.
  public Optional<Candidate> firstDispute() {
    return blame.firstDispute();
  }

  public Trace trace() {
    return trace;
  }

  public Matching matching() {
    return matching;
  }

  public WaitForGraph waits() {
    return waits;
  }

  public DeviceFindings device() {
    return device;
  }

  /// From the calls alone. For a real job, `Diagnosis.report` also weighs what it printed.
  public Report report() {
    return report;
  }
}
