package dev.gridlock.app.report;

import dev.gridlock.app.Flags;
import dev.gridlock.app.report.Terminal.Style;
import dev.gridlock.diagnostics.host.Nic;
import dev.gridlock.diagnostics.input.NaturalOrder;
import dev.gridlock.diagnostics.preflight.Export;
import dev.gridlock.diagnostics.preflight.HostComparison;
import dev.gridlock.diagnostics.preflight.Prediction;
import dev.gridlock.diagnostics.preflight.Preflight;
import dev.gridlock.diagnostics.rules.ValueGroups;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.report.Report;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/// The check of some hosts, in each form that a user can ask for.
public final class CheckReport {
  private static final int MAX_ITEMS = 12;
  private static final int MAX_GROUPS = 64;
  private static final int MAX_CELL = 72;
  private static final int MAX_VALUES = 4;
  private static final int PAGE_COLUMNS = 16;

  private CheckReport() {}

  public static void print(Preflight preflight, Terminal out) {
    Report report = preflight.report();
    out.print(Style.DIM, preflight.title()).line("").line("");
    table(preflight, out);
    out.line("");
    TerminalReport.print(report, preflight.conclusion(), MAX_ITEMS, out);
  }

  /// What NCCL will use, the main facts, and whatever else differs.
  private static void table(Preflight preflight, Terminal out) {
    HostComparison facts = HostComparison.of(preflight, 1, MAX_GROUPS);
    List<List<String>> rows = new ArrayList<>();
    for (HostComparison.Row row : facts.rows()) {
      boolean minor =
          row.section() == HostComparison.Section.RDMA_PORTS
              || (row.section() == HostComparison.Section.INTERFACES
                  && preflight.hosts().size() > 1);
      if (row.differs() || !minor) {
        String label =
            row.section() == HostComparison.Section.NCCL_WILL_USE
                ? "NCCL's " + row.label().toLowerCase(Locale.ROOT)
                : row.label();
        for (String value : values(facts, row)) {
          rows.add(List.of(label, value));
          label = "";
        }
      }
    }
    int width = rows.stream().mapToInt(row -> row.getFirst().length()).max().orElse(0);
    rows.forEach(
        row ->
            out.print(Style.BOLD, Terminal.padded(row.getFirst(), width + 2)).line(row.getLast()));
    if (facts.hidden() > 0) {
      out.print(
              Style.DIM,
              "... and " + Words.count(facts.hidden(), "more host") + "; --json lists all")
          .line("");
    }
  }

  /// Each value of a row with the hosts that have it, the commonest first.
  private static List<String> values(HostComparison facts, HostComparison.Row row) {
    Map<String, List<String>> hosts = new LinkedHashMap<>();
    for (int column = 0; column < row.cells().size(); column++) {
      hosts
          .computeIfAbsent(row.cells().get(column).text(), _ -> new ArrayList<>())
          .addAll(facts.columns().get(column).hosts());
    }
    Stream<String> lines =
        hosts.entrySet().stream()
            .sorted(Comparator.comparingInt(value -> -value.getValue().size()))
            .limit(MAX_VALUES)
            .map(
                value ->
                    StringUtils.abbreviate(value.getKey(), MAX_CELL)
                        + (hosts.size() == 1
                            ? ""
                            : "  ("
                                + ValueGroups.on(
                                        value.getValue().stream()
                                            .sorted(NaturalOrder::compare)
                                            .toList())
                                    .strip()
                                + ")"));
    int more = hosts.size() - MAX_VALUES;
    return Stream.concat(
            lines, Stream.of("... and " + Words.count(more, "more value")).filter(_ -> more > 0))
        .toList();
  }

  private static List<String> headings(HostComparison facts) {
    return Stream.concat(Stream.of(""), facts.columns().stream().map(HostComparison.Column::title))
        .toList();
  }

  private static List<String> cells(String label, HostComparison.Row row) {
    Stream<String> cells =
        row.cells().stream()
            .map(
                cell ->
                    cell.text()
                        + (row.differs() && cell.mark() != HostComparison.Mark.USUAL ? " *" : ""));
    return Stream.concat(Stream.of(label), cells).toList();
  }

  public static Map<String, Object> json(Preflight preflight) {
    Map<String, Object> document = JsonReport.of(preflight.report());
    document.put("hosts", preflight.hosts().stream().map(each -> each.host().name()));
    document.put("predictions", preflight.hosts().stream().map(CheckReport::prediction));
    return document;
  }

  private static Map<String, Object> prediction(Prediction each) {
    Nic first = each.bootstrap();
    return Json.object(
        "host", each.host().name(),
        "nccl", each.host().nccl().release(),
        "gpus", each.host().gpus().models(),
        "interface", first == null ? null : first.name(),
        "address", first == null ? null : first.address().literal(),
        "socket_interfaces", each.sockets().stream().map(Nic::name),
        "network", Words.label(each.network()),
        "rdma_ports", each.ports());
  }

  public static String html(Preflight preflight) {
    Report report = preflight.report();
    Page page = HtmlReport.opening(report, preflight.title(), preflight.conclusion());
    HostComparison facts = HostComparison.of(preflight, PAGE_COLUMNS / 4, PAGE_COLUMNS);
    List<List<String>> rows = new ArrayList<>(List.of(headings(facts)));
    facts.rows().forEach(row -> rows.add(cells(row.section() + ": " + row.label(), row)));
    return page.element("h2", "The hosts side by side")
        .table(rows, index -> style(facts.rows().get(index)))
        .element("p", "muted", "A star marks what differs from most hosts.")
        .list("Notes", report.notes())
        .list("Not checked", report.gaps())
        .finish();
  }

  private static String style(HostComparison.Row row) {
    if (row.cells().stream().anyMatch(cell -> cell.mark() == HostComparison.Mark.FAULT)) {
      return "bad";
    }
    return row.differs() ? "inconclusive" : "";
  }

  /// Lines for a POSIX shell. They are not for a terminal's eyes only, so values pass unchanged.
  public static String script(Export export) {
    StringBuilder script = new StringBuilder();
    assignments("As you set them", export.kept(), script);
    assignments("Added to suit every host", export.added(), script);
    export
        .varied()
        .forEach(name -> script.append("# " + name + " is set host by host, and stays so.\n"));
    if (export.outcome().hosts().getFirst().host().login()) {
      script.append(
          "# Nothing is added: a login node does not show what the compute nodes need.\n");
    }
    return script.isEmpty() ? "# There is nothing to set.\n" : script.toString();
  }

  private static void assignments(
      String heading, Map<String, String> settings, StringBuilder script) {
    if (!settings.isEmpty()) {
      script.append("# " + heading + ":\n");
    }
    settings.forEach((name, value) -> script.append("export " + name + "=" + quoted(value) + "\n"));
  }

  /// zsh would expand an unquoted value that starts with `=`.
  private static String quoted(String value) {
    String word = Flags.quoted(value);
    return word.startsWith("=") ? "'" + word + "'" : word;
  }
}
