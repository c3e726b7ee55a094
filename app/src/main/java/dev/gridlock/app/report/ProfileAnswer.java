package dev.gridlock.app.report;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.profile.CallTotal;
import dev.gridlock.simulator.profile.ProfileReport;
import dev.gridlock.simulator.profile.RankTimes;
import dev.gridlock.simulator.profile.Slowdown;
import dev.gridlock.simulator.profile.Span;
import dev.gridlock.simulator.trace.Trace;
import dev.gridlock.views.Svg;
import dev.gridlock.views.paint.Picture;
import dev.gridlock.views.paint.Theme;
import dev.gridlock.views.profile.BreakdownPicture;
import dev.gridlock.views.profile.CriticalPathPicture;
import dev.gridlock.views.profile.WaitingPicture;
import dev.gridlock.views.whatif.PictureStyle;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/// A profile's report with its trace, ready to be shown in any form.
public record ProfileAnswer(Trace trace, ProfileReport report) {
  private static final int SCREEN_FINDINGS = 3;
  private static final int SCREEN_ROWS = 6;
  private static final int SCREEN_NOTES = 3;
  private static final int PAGE_ROWS = 200;
  private static final int WIDTH = 1040;

  /// "Read traces: 8 ranks on 2 hosts, 4 steps".
  public String title() {
    return Answer.reading(trace)
        + (report.steps() == 0 ? "" : ", " + Words.count(report.steps(), "step"));
  }

  /// Fits one screen at any number of ranks; the JSON has the rest.
  public void print(Terminal out) {
    TerminalReport printer = new TerminalReport(out);
    out.paragraph(Terminal.Style.DIM, "", Terminal.Style.DIM, title(), 2).line("");
    if (report.findings().isEmpty()) {
      Terminal.Style style =
          report.verdict() == ProfileReport.Verdict.BALANCED
              ? Terminal.Style.GOOD
              : Terminal.Style.DOUBTFUL;
      out.paragraph(style, report.verdict() + ": ", Terminal.Style.BOLD, report.conclusion(), 2)
          .line("");
    }
    report.findings().stream()
        .limit(SCREEN_FINDINGS)
        .forEach(finding -> printer.finding(report.verdict().toString(), finding));
    printer.more(report.findings().size() - SCREEN_FINDINGS, "finding");
    table(rankRows(SCREEN_ROWS), report.ranks().size(), "rank", out, printer);
    if (hasCallSites()) {
      table(callRows(SCREEN_ROWS), report.calls().size(), "call site", out, printer);
    }
    table(estimateRows(SCREEN_ROWS), report.estimates().size(), "layout", out, printer);
    printer.labelled("note", report.notes(), SCREEN_NOTES);
    printer.labelled("gap", report.gaps(), SCREEN_NOTES);
  }

  private static void table(
      List<List<String>> rows, int all, String noun, Terminal out, TerminalReport printer) {
    if (all > 0) {
      out.table(rows);
      printer.more(all + 1 - rows.size(), noun);
      out.line("");
    }
  }

  private boolean hasCallSites() {
    return report.calls().stream().anyMatch(total -> !total.where().isEmpty());
  }

  /// Those that cause most waiting, in the order of their numbers.
  private List<List<String>> rankRows(int most) {
    List<String> heading =
        Stream.of(
                Stream.of("rank"),
                report.uses().stream().map(Span.Use::toString),
                Stream.of("waiting caused"))
            .flatMap(cells -> cells)
            .toList();
    Stream<List<String>> rows =
        report.ranks().stream()
            .sorted(Comparator.comparingDouble(rank -> -rank.waitingCaused()))
            .limit(most)
            .sorted(Comparator.comparingInt(RankTimes::rank))
            .map(
                rank ->
                    Stream.of(
                            Stream.of(Integer.toString(rank.rank())),
                            report.uses().stream().map(use -> time(rank.seconds(use))),
                            Stream.of(time(rank.waitingCaused())))
                        .flatMap(cells -> cells)
                        .toList());
    return Stream.concat(Stream.of(heading), rows).toList();
  }

  private List<List<String>> callRows(int most) {
    Stream<List<String>> rows =
        report.calls().stream()
            .limit(most)
            .map(
                total ->
                    List.of(
                        total.where().isEmpty()
                            ? "-"
                            : total.where().substring(total.where().lastIndexOf('/') + 1),
                        total.operation().toString(),
                        total.communicator(),
                        Words.number(total.calls()),
                        total.bytes() == 0 ? "-" : Words.bytes(total.bytes()),
                        time(total.seconds()),
                        time(total.waitingSeconds())));
    return Stream.concat(
            Stream.of(List.of("call site", "call", "on", "calls", "size", "time", "of it waiting")),
            rows)
        .toList();
  }

  private List<List<String>> estimateRows(int most) {
    Stream<List<String>> rows =
        report.estimates().stream()
            .limit(most)
            .map(estimate -> List.of(estimate.layout().toString(), time(estimate.stepSeconds())));
    return Stream.concat(
            Stream.of(List.of("with the measured work, on", report.unit() + " takes")), rows)
        .toList();
  }

  private static String time(double seconds) {
    return seconds < 0.5e-6 ? "0" : Words.duration(seconds);
  }

  public Map<String, Object> json() {
    return Json.object(
        "schema", JsonReport.SCHEMA,
        "verdict", report.verdict(),
        "step_seconds", report.stepSeconds(),
        "replayed_step_seconds", report.replayedSeconds(),
        "steps", report.steps(),
        "findings", report.findings().stream().map(ProfileAnswer::finding),
        "notes", report.notes(),
        "gaps", report.gaps(),
        "ranks", trace.roster().size(),
        "breakdown", report.ranks().stream().map(ProfileAnswer::breakdown),
        "calls", report.calls().stream().map(ProfileAnswer::total),
        "estimates", report.estimates().stream().map(ProfileAnswer::estimate));
  }

  private static Map<String, Object> finding(Slowdown slowdown) {
    Map<String, Object> finding = JsonReport.finding(slowdown, null);
    finding.put("step_seconds_without", slowdown.stepSecondsWithout());
    return finding;
  }

  private static Map<String, Object> breakdown(RankTimes times) {
    Map<String, Object> rank = Json.object("rank", times.rank());
    Stream.of(Span.Use.values())
        .forEach(use -> rank.put(Words.label(use) + "_seconds", times.seconds(use)));
    rank.put("waiting_caused_seconds", times.waitingCaused());
    return rank;
  }

  private static Map<String, Object> total(CallTotal total) {
    return Json.object(
        "where", total.where(),
        "operation", total.operation(),
        "communicator", total.communicator(),
        "calls", total.calls(),
        "bytes", total.bytes(),
        "seconds", total.seconds(),
        "waiting_seconds", total.waitingSeconds());
  }

  private static Map<String, Object> estimate(ProfileReport.Estimate estimate) {
    Map<String, Object> layout = JsonReport.layout(estimate.layout(), Map.of());
    layout.put("step_seconds", estimate.stepSeconds());
    return layout;
  }

  public String html() {
    Page page =
        HtmlReport.opening(
            report.verdict().toString(), report.findings(), title(), report.conclusion());
    if (!report.ranks().isEmpty()) {
      int rows = Math.min(560, 52 + 26 * report.ranks().size());
      page.element("h2", "Who causes the waiting");
      picture(
          page,
          "Waiting caused",
          trace.roster().size() <= 32 ? 170 : 400,
          style -> new WaitingPicture(report, trace.roster(), style));
      page.element("h2", "Each rank's time");
      picture(page, "Breakdown", rows, style -> new BreakdownPicture(report, style));
      page.element("h2", "Critical path");
      picture(page, "Critical path", rows, style -> new CriticalPathPicture(report, style));
    }
    if (!report.calls().isEmpty()) {
      page.element("h2", "Calls, summed over all ranks").table(callRows(PAGE_ROWS), _ -> "");
    }
    if (!report.estimates().isEmpty()) {
      page.element("h2", "On other layouts").table(estimateRows(PAGE_ROWS), _ -> "");
    }
    return page.list("Notes", report.notes()).list("Gaps in the evidence", report.gaps()).finish();
  }

  private static void picture(
      Page page, String title, int height, Function<PictureStyle, Picture> picture) {
    page.markup(
        Svg.of(
            title,
            picture.apply(new PictureStyle(Theme.LIGHT, WIDTH, height)),
            WIDTH,
            height,
            Theme.LIGHT));
  }
}
