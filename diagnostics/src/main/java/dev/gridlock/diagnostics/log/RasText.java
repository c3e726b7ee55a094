package dev.gridlock.diagnostics.log;

import dev.gridlock.diagnostics.evidence.Emitter;
import dev.gridlock.diagnostics.evidence.Evidence;
import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.diagnostics.evidence.Operations;
import dev.gridlock.diagnostics.evidence.RasReport;
import dev.gridlock.simulator.trace.Operation;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// Reads the text report of `ncclras`, and its monitor's events.
@SuppressWarnings("BadInstanceof") // It tries a pattern and names the match in one step.
final class RasText implements LineReader {
  private static final Pattern BLOCK =
      Pattern.compile(
          "^\\s*(?:#\\d+-\\d+ \\((\\p{XDigit}+)\\) )?(MISMATCH|INCOMPLETE|ERROR|DEAD|TIMEOUT)\\s*$");
  private static final Pattern TOPIC = Pattern.compile("ranks have different (\\w+)");
  private static final Pattern COUNT =
      Pattern.compile(
          "(?:(\\d{1,7}) ranks have|Rank \\d+ has) (?:launched up to operation (\\d{1,18})|not launched any)");
  private static final Pattern MEMBER =
      Pattern.compile("Rank (\\d{1,7}) .*process (\\d{1,9}) on node (\\S+)");
  private static final Pattern PROCESS =
      Pattern.compile("Process (\\d{1,9}) on node (\\S+) managing");

  /// A report is over after this many lines that are none of its own.
  private static final int PATIENCE = 100;

  private final Evidence evidence;
  private final FactSink facts;
  private @Nullable RasReport report;
  private int patience;
  private String hash = "";
  private String block = "";
  private Operation operation = Operation.COLLECTIVE;
  private RasReport.@Nullable Tally tally;

  RasText(Evidence evidence, FactSink facts) {
    this.evidence = evidence;
    this.facts = facts;
  }

  @Override
  public List<String> cues() {
    return List.of(
        "Job summary", ") MISMATCH", "considered dead", "Missing communicator data", "PEER_DEAD");
  }

  @Override
  public boolean isInBlock() {
    return patience > 0;
  }

  @Override
  public void read(Line line) {
    if (line.text().strip().equals("Job summary")
        || (patience <= 0 && !line.text().contains("Job summary"))) {
      report = new RasReport(line.at(), false, new LinkedHashMap<>());
      evidence.ras().add(report);
      block = line.text().contains("considered dead") ? "DEAD" : "";
      tally = null;
      patience = PATIENCE;
    }
    patience = report != null && understands(line, report) ? PATIENCE : patience - 1;
  }

  private boolean understands(Line line, RasReport into) {
    if (line.find(BLOCK) instanceof Matcher start) {
      hash = Line.text(start, 1);
      block = start.group(2);
      tally = null;
    } else if (line.find(TOPIC) instanceof Matcher topic) {
      operation = Operations.named(topic.group(1));
      tally = null;
    } else if (line.find(PROCESS) instanceof Matcher process) {
      boolean dead = block.equals("DEAD") || line.text().contains("PEER_DEAD");
      if (dead || !line.text().contains("PEER_")) {
        Emitter who = Emitter.NOBODY.withHost(process.group(2)).withPid(Line.number(process, 1));
        facts.add(FactType.UNREACHABLE, dead ? "dead" : "unresponsive", who, line);
      }
    } else if (line.find(COUNT) instanceof Matcher count) {
      long launched = count.group(2) == null ? 0 : Long.parseLong(count.group(2));
      tally =
          new RasReport.Tally(
              operation,
              launched,
              Math.max(1, Line.number(count, 1)),
              new ArrayList<>(),
              line.at());
      into.tallies().computeIfAbsent(hash, _ -> new ArrayList<>()).add(tally);
      member(line);
    } else {
      return member(line) || line.text().contains("RUNNING");
    }
    return true;
  }

  private boolean member(Line line) {
    Matcher member = line.find(MEMBER);
    if (member != null && tally != null) {
      Emitter who = Emitter.NOBODY.withHost(member.group(3)).withPid(Line.number(member, 2));
      tally.listed().add(new RasReport.Member(Line.number(member, 1), who));
    }
    return member != null;
  }
}
