package dev.gridlock.simulator.analysis;

import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.report.Finding;
import dev.gridlock.simulator.report.Report;
import dev.gridlock.simulator.report.Verdict;
import dev.gridlock.simulator.trace.Ending;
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
  private final Report report;

  private Analysis(Trace trace) {
    this.trace = trace;
    this.matching = Matching.of(trace);
    InFlightCalls fronts = new InFlightCalls(trace, matching);
    this.waits = new WaitForGraph(trace, matching, fronts);
    this.blame = new Blame(trace, matching, waits);
    this.device = new DeviceFindings(trace, matching);
    List<Finding> findings = device.mergedWith(blame.findings());
    this.report =
        new Report(
            verdict(findings),
            findings,
            RankGroups.of(trace, fronts),
            Hazards.notes(trace, matching, blame.faults()),
            trace.gaps());
  }

  public static Analysis of(Trace trace) {
    return new Analysis(trace);
  }

  private Verdict verdict(List<Finding> findings) {
    if (findings.isEmpty()) {
      return trace.ending() == Ending.PROGRESSED ? Verdict.HEALTHY : Verdict.INCONCLUSIVE;
    }
    return trace.ending() == Ending.PROGRESSED
            || (waits.all().isEmpty() && trace.roster().ranksThatAre(RankState.BLOCKED).isEmpty())
        ? Verdict.FAILURE
        : Verdict.HANG;
  }

  /// The earliest calls that disagree, whether or not anyone waits in them. It is for traces whose
  /// arguments are exact. With a dead rank, only the calls in which it died count.
  public Optional<Finding> firstDispute() {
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

  public Report report() {
    return report;
  }
}
