package dev.gridlock.diagnostics.log;

import dev.gridlock.diagnostics.evidence.Emitter;
import dev.gridlock.diagnostics.evidence.Evidence;
import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.diagnostics.evidence.Operations;
import dev.gridlock.diagnostics.evidence.RasReport;
import dev.gridlock.simulator.layout.Grid;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.simulator.trace.Operation;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// Reads the JSON report of `ncclras` key by key. A JSON parser would refuse it: the client puts
/// `OK` in front, and some versions leave out a comma whenever a rank is missing.
final class RasJson implements LineReader {
  private static final Pattern PAIR = Pattern.compile("\"(\\w{1,40})\": *\"?([\\w.:%-]{0,80})");
  private static final Pattern NUMBER = Pattern.compile("\\d{1,18}");

  private final Evidence evidence;
  private final FactSink facts;
  private @Nullable RasReport report;
  private int patience;
  private String hash = "";
  private int position;
  private Emitter process = Emitter.NOBODY;

  RasJson(Evidence evidence, FactSink facts) {
    this.evidence = evidence;
    this.facts = facts;
  }

  @Override
  public List<String> cues() {
    return List.of("\"communicators\":");
  }

  @Override
  public boolean isInBlock() {
    return patience > 0;
  }

  @Override
  public void read(Line line) {
    patience--;
    Location at = line.at();
    for (Matcher pair = PAIR.matcher(line.whole()); pair.find(); patience = 20) {
      String value = pair.group(2);
      long number = NUMBER.matcher(value).matches() ? Long.parseLong(value) : -1;
      switch (pair.group(1)) {
        case "communicators" -> {
          report = new RasReport(at, true, new LinkedHashMap<>());
          evidence.ras().add(report);
        }
        case "hash" -> hash = value;
        case "rank" -> position = (int) Math.min(number, Grid.MAX_RANKS - 1);
        case "host" -> process = Emitter.NOBODY.withHost(value);
        case "pid" -> process = process.withPid((int) number);
        case "unresponsive", "considered_dead" -> {
          if (value.equals("true")) {
            facts.add(
                FactType.UNREACHABLE, pair.group(1).replace("considered_", ""), process, line);
          }
        }
        case "Broadcast", "Reduce", "AllGather", "ReduceScatter", "AllReduce" ->
            count(Operations.named(pair.group(1)), number, at);
        default -> {}
      }
    }
  }

  private void count(Operation operation, long launched, Location at) {
    if (report != null && launched >= 0 && position >= 0) {
      report
          .tallies()
          .computeIfAbsent(hash, _ -> new ArrayList<>())
          .add(
              new RasReport.Tally(
                  operation, launched, 1, List.of(new RasReport.Member(position, process)), at));
    }
  }
}
