package dev.gridlock.app.cli;

import dev.gridlock.app.Source;
import dev.gridlock.app.report.Json;
import dev.gridlock.app.report.JsonReport;
import dev.gridlock.app.report.Terminal.Style;
import dev.gridlock.diagnostics.Diagnosis;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.analysis.Analysis;
import dev.gridlock.simulator.report.Verdict;
import dev.gridlock.simulator.trace.Origin;
import dev.gridlock.simulator.trace.Roster;
import dev.gridlock.simulator.trace.Trace;
import dev.gridlock.simulator.traffic.Coverage;
import dev.gridlock.simulator.traffic.Traffic;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = "List the bytes that one rank sends to each peer, call by call.",
    footerHeading = "%nExamples:%n",
    footer = {
      "  gridlock traffic samples/pencils.grid --set field=10x9x8 --set element=float64 --rank 11"
    })
final class TrafficCommand implements Subcommand {
  @Parameters(paramLabel = "SOURCE", description = "A scenario, a saved trace or a job's evidence.")
  private Path path = Path.of("");

  @Option(names = "--rank", paramLabel = "RANK", description = "The sender. Default: 0.")
  private int rank;

  @Mixin private final LayoutOptions layout = new LayoutOptions();

  @Option(names = "--json", description = "Print one JSON document instead of a table.")
  private boolean json;

  @Mixin private final RedactOption redact = new RedactOption();

  @Override
  public int run(Console console) {
    Trace trace = Workloads.trace(Source.of(path), layout, console);
    if (rank < 0 || rank >= trace.roster().size()) {
      throw new InputException(
          "there is no rank "
              + rank
              + " in a job of "
              + Words.count(trace.roster().size(), "rank"));
    }
    Analysis analysis = Analysis.of(trace);
    Verdict verdict = Diagnosis.report(trace, analysis).verdict();
    List<Map<String, Object>> transfers =
        new Traffic(trace, analysis.matching())
            .from(rank).stream().map(transfer -> describe(trace, transfer)).toList();
    List<String> gaps = Coverage.uncounted(trace);
    redact.know(
        trace.roster().hosts(),
        trace.calls().sites().values().stream().map(site -> site.location().file()).toList());
    if (json) {
      redact.json(
          Json.object(
              "schema",
              JsonReport.SCHEMA,
              "verdict",
              verdict,
              "rank",
              rank,
              "transfers",
              transfers,
              "lower_bound",
              !gaps.isEmpty(),
              "gaps",
              gaps),
          console.out());
    } else if (transfers.isEmpty()) {
      console
          .out()
          .line(
              "Rank " + rank + (gaps.isEmpty() ? " sends no data." : " is not seen to send data."));
    } else {
      Stream<List<String>> rows =
          transfers.stream()
              .map(transfer -> transfer.values().stream().map(Object::toString).toList());
      redact.print(
          console.out(),
          out ->
              out.table(
                  Stream.concat(Stream.of(List.copyOf(transfers.getFirst().keySet())), rows)
                      .toList()));
      if (transfers.size() > 100 && trace.origin() instanceof Origin.Captured) {
        console.out().line("`gridlock profile` gives totals by call site and communicator.");
      }
    }
    if (!json && verdict != Verdict.HEALTHY) {
      console
          .out()
          .line("The verdict is `" + verdict + "`, so this covers only the calls that completed.");
    }
    if (!json) {
      gaps.forEach(gap -> console.out().paragraph(Style.DOUBTFUL, "gap: ", Style.PLAIN, gap, 5));
    }
    return ExitStatus.of(verdict);
  }

  private Map<String, Object> describe(Trace trace, Traffic.Transfer transfer) {
    int call = transfer.call();
    int host = trace.roster().host(rank);
    String route =
        transfer.peer() == rank
            ? "self"
            : host == Roster.UNKNOWN_HOST
                ? "unknown"
                : host == trace.roster().host(transfer.peer()) ? "node" : "off-node";
    return Json.object(
        "call",
        trace.position(call),
        "operation",
        trace.calls().operation(call),
        "communicator",
        trace.communicatorOf(call).name(),
        "peer",
        transfer.peer(),
        "bytes",
        transfer.bytes(),
        "route",
        route,
        "where",
        Objects.toString(trace.calls().site(call), ""));
  }
}
