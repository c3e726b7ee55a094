package dev.gridlock.app.report;

import dev.gridlock.app.job.SourceRoots;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.report.Citation;
import dev.gridlock.simulator.report.RankGroup;
import dev.gridlock.simulator.report.Report;
import dev.gridlock.simulator.report.RootCause;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.simulator.trace.Roster;
import dev.gridlock.simulator.trace.TeamSlots;
import dev.gridlock.views.Svg;
import dev.gridlock.views.paint.Theme;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// A report as one page, for someone on ssh or for a bug report.
public final class HtmlReport {
  private static final int WIDTH = 1040;
  private static final int MAX_GROUPS = 200;
  private static final int MAX_HOSTS = 32;

  private HtmlReport() {}

  /// With a `redaction`, everything on the page passes through it.
  public static String of(Answer original, SourceRoots sources, @Nullable Redaction redaction) {
    String quoted = JobSections.of(original, sources);
    if (redaction != null) {
      redaction.learnPage(quoted);
    }
    Answer answer = redaction == null ? original : redaction.answer(original);
    Report report = answer.report();
    Page page = opening(report, answer.title(), answer.conclusion());
    answer.remarks().forEach(remark -> page.element("p", remark));
    page.markup(redaction == null ? quoted : redaction.page(quoted));
    if (answer.trace().roster().size() > 0) {
      pictures(answer, page);
      groups(report.groups(), page);
    }
    return page.list("Notes", report.notes()).list("Gaps in the evidence", report.gaps()).finish();
  }

  /// The verdict and the findings, or `conclusion` if there are none.
  static Page opening(Report report, String title, String conclusion) {
    return opening(report.verdict().toString(), report.findings(), title, conclusion);
  }

  static Page opening(
      String verdict, List<? extends RootCause> findings, String title, String conclusion) {
    Page page = new Page("Gridlock: " + verdict);
    page.element("h1", verdict, Words.capitalised(verdict)).element("p", "muted", title);
    if (findings.isEmpty()) {
      page.element("p", "lead", conclusion);
    }
    findings.forEach(finding -> finding(finding, page));
    return page;
  }

  private static void finding(RootCause finding, Page page) {
    page.open("section", "finding")
        .element("p", "muted", "`" + finding.cause() + "` " + finding.confidence())
        .element("p", "lead", finding.summary());
    for (Citation cited : finding.evidence()) {
      Location at = cited.at().clipped(cited.at().column() == 0 ? 600 : 120);
      page.element("p", "place", "`" + at + "` " + cited.text());
      if (!at.excerpt().isEmpty()) {
        page.element("pre", at.excerpt() + (at.column() == 0 ? "" : "\n" + at.underline('^')));
      }
    }
    finding.explanation().forEach(step -> page.element("p", step));
    List<String> hosts = finding.culpritHosts();
    if (!hosts.isEmpty()) {
      page.element("p", "On " + Words.some(hosts, MAX_HOSTS, "host") + ".");
    }
    page.element("p", "fix", finding.fix()).close("section");
  }

  private static void pictures(Answer answer, Page page) {
    Svg svg = new Svg(answer.analysis(), answer.report(), Theme.LIGHT);
    Roster roster = answer.trace().roster();
    page.picture("Process grid", svg.grid(WIDTH, 640));
    if (!roster.hosts().isEmpty()) {
      page.picture("Nodes", svg.nodes(WIDTH, 640));
    }
    TeamSlots slots = answer.trace().teamSlots();
    if (slots != null) {
      page.picture(
          "Team slots", svg.teamSlots(WIDTH, Math.min(640, 100 + 36 * slots.rows().size())));
    }
    if (!answer.analysis().device().staleReads().isEmpty()) {
      int lanes = Math.min(400, 60 + 26 * answer.trace().roster().size());
      page.picture("The put and the read", svg.timeline(WIDTH, lanes));
    }
    if (!answer.analysis().waits().all().isEmpty()) {
      page.picture("Who waits for whom", svg.waitGraph(WIDTH, 420));
    }
  }

  private static void groups(List<RankGroup> groups, Page page) {
    Stream<List<String>> rows =
        groups.stream()
            .limit(MAX_GROUPS)
            .map(
                group ->
                    List.of(
                        group.ranks().brief(),
                        Answer.activity(group),
                        Objects.toString(group.where(), "")));
    page.element("h2", "Where the ranks stand")
        .table(
            Stream.concat(Stream.of(List.of("Ranks", "State", "Where")), rows).toList(), _ -> "");
    if (groups.size() > MAX_GROUPS) {
      page.element(
          "p", "muted", "And " + Words.count(groups.size() - MAX_GROUPS, "more group") + ".");
    }
  }
}
