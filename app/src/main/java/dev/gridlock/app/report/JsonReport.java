package dev.gridlock.app.report;

import static java.util.Objects.requireNonNull;

import dev.gridlock.app.Flags;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.layout.Grid;
import dev.gridlock.simulator.layout.Layout;
import dev.gridlock.simulator.layout.Mesh;
import dev.gridlock.simulator.report.CallDiff;
import dev.gridlock.simulator.report.RankGroup;
import dev.gridlock.simulator.report.Report;
import dev.gridlock.simulator.report.RootCause;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.DryRun;
import dev.gridlock.simulator.trace.Origin;
import dev.gridlock.simulator.trace.Roster;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// The JSON that scripts rely on. Keys may be added; none may change.
public final class JsonReport {
  public static final int SCHEMA = 1;

  private JsonReport() {}

  public static Map<String, Object> of(Answer answer) {
    Map<String, Object> document = of(answer.report(), answer.trace().calls());
    document.put("ranks", answer.trace().roster().size());
    if (answer.trace().origin() instanceof Origin.Scripted origin) {
      document.put("engine", origin.engine());
      document.put("layout", layout(origin.layout(), requireNonNull(answer.setup()).values()));
    }
    DryRun run = answer.trace().origin().dryRun();
    if (run != null) {
      document.put("layout", layout(run.layout(), typed(run.parameters())));
      document.put("command", Flags.command(run.filled()));
    }
    document.putAll(answer.extras());
    document.putAll(places(answer.trace().roster()));
    return document;
  }

  private static Map<String, Object> places(Roster roster) {
    Mesh mesh = roster.mesh();
    return Json.object(
        "mesh", mesh == null ? null : mesh(mesh),
        "hosts", roster.hosts(),
        "host_of_rank", IntStream.range(0, roster.size()).mapToObj(roster::host));
  }

  private static Map<String, Object> mesh(Mesh mesh) {
    return Json.object(
        "axes", mesh.grid().names(),
        "sizes", mesh.grid().axes().stream().map(Grid.Axis::size),
        "order", Words.label(mesh.order()));
  }

  static Map<String, Object> of(Report report) {
    return of(report, null);
  }

  private static Map<String, Object> of(Report report, @Nullable Calls calls) {
    return Json.object(
        "schema", SCHEMA,
        "verdict", report.verdict(),
        "findings", report.findings().stream().map(finding -> finding(finding, calls)),
        "groups", report.groups().stream().map(JsonReport::group),
        "notes", report.notes(),
        "gaps", report.gaps());
  }

  /// A dry run's parameters are text, but whole numbers are given as numbers, as a scenario's are.
  static Map<String, Object> typed(Map<String, String> parameters) {
    Map<String, Object> typed = new LinkedHashMap<>();
    parameters.forEach(
        (name, value) ->
            typed.put(name, value.matches("0|-?[1-9]\\d{0,17}") ? Long.valueOf(value) : value));
    return typed;
  }

  /// A layout with its parameters, each in its own type.
  static Map<String, Object> layout(Layout layout, Map<String, Object> parameters) {
    return Json.object(
        "grid", layout.grid(),
        "gpus_per_node", layout.gpusPerNode(),
        "order", Words.label(layout.mesh().order()),
        "placement", Words.label(layout.placement()),
        "clique", layout.clique(),
        "params", parameters);
  }

  static Map<String, Object> finding(RootCause finding, @Nullable Calls calls) {
    return Json.object(
        "cause",
        finding.cause(),
        "confidence",
        finding.confidence(),
        "summary",
        finding.summary(),
        "culprit_ranks",
        finding.culprits(),
        "culprit_hosts",
        finding.culpritHosts(),
        "victim_ranks",
        finding.victims(),
        "evidence",
        finding.evidence().stream()
            .map(
                cited ->
                    Json.object(
                        "file",
                        cited.at().file(),
                        "line",
                        cited.at().line(),
                        "text",
                        cited.text())),
        "explanation",
        finding.explanation(),
        "fix",
        finding.fix(),
        "diff",
        finding.diff() == null || calls == null ? null : diff(finding.diff(), calls));
  }

  private static Map<String, Object> diff(CallDiff diff, Calls calls) {
    return Json.object(
        "rank",
        diff.rank(),
        "peer",
        diff.peer(),
        "first_difference",
        diff.firstDifference(),
        "rows",
        diff.rows().stream()
            .map(
                row ->
                    Json.object(
                        "call",
                        call(row.call(), calls),
                        "peer_call",
                        call(row.peerCall(), calls))));
  }

  private static @Nullable Map<String, Object> call(int call, Calls calls) {
    return call == Calls.NONE
        ? null
        : Json.object(
            "operation",
            calls.signature(call).toString(),
            "where",
            Objects.toString(calls.site(call), ""));
  }

  private static Map<String, Object> group(RankGroup group) {
    return Json.object(
        "ranks", group.ranks(),
        "state", Words.label(group.state()),
        "operation", Objects.toString(group.operation(), ""),
        "communicator", group.communicator(),
        "where", Objects.toString(group.where(), ""));
  }
}
