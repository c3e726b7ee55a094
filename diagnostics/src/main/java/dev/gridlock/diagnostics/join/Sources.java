package dev.gridlock.diagnostics.join;

import dev.gridlock.diagnostics.evidence.Dump;
import dev.gridlock.diagnostics.evidence.Evidence;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.analysis.Analysis;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.trace.Ending;
import dev.gridlock.simulator.trace.Origin;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Trace;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/// Chooses the evidence that an attempt's calls are taken from. Capture files come before dumps and
/// dumps before logs, unless the lesser source explains what the better one cannot.
public final class Sources {
  private Sources() {}

  /// The evidence gives up its logged calls, so it can be joined only once.
  public static Trace join(Evidence attempt, Origin origin, List<String> gaps, Join.Quoter quoter) {
    checkNumbering(attempt.dumps());
    if (!attempt.captureFiles().isEmpty()) {
      TraceBuilder builder = new TraceBuilder(attempt);
      TapeJoin captureFiles = new TapeJoin(builder);
      if (captureFiles.isStuckWithoutMpi() && attempt.dumps().size() >= builder.size()) {
        Trace dumped = new Join(attempt, true).trace(origin, gaps, quoter);
        if (explains(dumped)) {
          return dumped;
        }
      }
      Join.describeProcesses(builder);
      return captureFiles.trace(origin, gaps);
    }
    Trace trace = new Join(attempt, false).trace(origin, gaps, quoter);
    boolean lacksDumps =
        !attempt.dumps().isEmpty() && attempt.dumps().size() < trace.roster().size();
    if (lacksDumps
        && trace.ending() == Ending.STOPPED
        && attempt.processes().size() > attempt.dumps().size()
        && !explains(trace)) {
      Evidence logs = new Evidence();
      logs.addAll(attempt);
      logs.dumps().clear();
      List<String> more =
          Stream.concat(
                  gaps.stream(),
                  Stream.of(
                      "Some ranks left no Flight Recorder dump, so the calls were taken from the logs."))
              .toList();
      Trace logged = new Join(logs, false).trace(origin, more, quoter);
      return explains(logged) ? logged : trace;
    }
    return trace;
  }

  private static boolean explains(Trace trace) {
    return Analysis.of(trace).report().findings().stream()
        .anyMatch(finding -> finding.cause() != Cause.UNEXPLAINED);
  }

  /// A dump's rank is only in its name, but it lists only the groups that its rank belongs to.
  private static void checkNumbering(List<Dump> dumps) {
    for (Dump dump : dumps.stream().anyMatch(each -> each.rank() == 0) ? List.<Dump>of() : dumps) {
      List<RankList> groups =
          dump.members().entrySet().stream()
              .filter(group -> !group.getKey().isEmpty() && !group.getValue().isEmpty())
              .map(Map.Entry::getValue)
              .toList();
      if (!groups.isEmpty()
          && groups.stream().noneMatch(members -> members.contains(dump.rank()))) {
        throw new InputException(
            dump.file()
                + " is named after rank "
                + dump.rank()
                + ", which is in none of its groups. Name each dump after its job-wide rank, counting from 0.");
      }
    }
  }
}
