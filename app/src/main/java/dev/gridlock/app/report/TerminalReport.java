package dev.gridlock.app.report;

import dev.gridlock.app.report.Terminal.Style;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.report.Citation;
import dev.gridlock.simulator.report.Confidence;
import dev.gridlock.simulator.report.Report;
import dev.gridlock.simulator.report.RootCause;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.simulator.trace.RankState;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// A report laid out like a compiler's error. Every list is cut short, so it fits a screen at any
/// number of ranks; the JSON has the rest.
public final class TerminalReport {
  private static final int MAX_FINDINGS = 3;
  private static final int MAX_CITATIONS = 5;
  private static final int MAX_NOTES = 4;
  private static final int MAX_HOSTS = 4;

  private final Terminal out;

  TerminalReport(Terminal out) {
    this.out = out;
  }

  public static void print(Answer answer, Terminal out) {
    new TerminalReport(out).report(answer);
  }

  /// A report that has no ranks, with up to `most` of each kind of item.
  public static void print(Report report, String conclusion, int most, Terminal out) {
    TerminalReport printer = new TerminalReport(out);
    printer.findings(report, conclusion, most);
    printer.labelled("note", report.notes(), most);
    printer.labelled("gap", report.gaps(), most);
  }

  /// Only the verdict's sentence, where the ranks stand, and the remarks.
  public static void printBriefly(Answer answer, Terminal out) {
    TerminalReport report = new TerminalReport(out);
    report.conclusion(answer.report(), answer.conclusion());
    answer
        .report()
        .findings()
        .forEach(finding -> report.headline(answer.report().verdict().toString(), finding));
    if (!answer.report().findings().isEmpty()) {
      new RankMap(answer.trace().roster(), answer.report()).legend(out);
    }
    answer.remarks().forEach(out::paragraph);
  }

  private void conclusion(Report report, String sentence) {
    if (report.findings().isEmpty()) {
      out.paragraph(Style.of(report.verdict()), report.verdict() + ": ", Style.BOLD, sentence, 2);
    }
  }

  private void findings(Report report, String conclusion, int most) {
    conclusion(report, conclusion);
    report.findings().stream()
        .limit(most)
        .forEach(finding -> finding(report.verdict().toString(), finding));
    more(report.findings().size() - most, "finding");
  }

  private void report(Answer answer) {
    Report report = answer.report();
    out.paragraph(Style.DIM, "", Style.DIM, answer.title(), 2).line("");
    findings(report, answer.conclusion(), MAX_FINDINGS);
    if (report.groups().stream().anyMatch(group -> group.state() == RankState.BLOCKED)) {
      new RankMap(answer.trace().roster(), report).print(out);
    }
    labelled("note", report.notes(), MAX_NOTES);
    labelled("gap", report.gaps(), MAX_NOTES);
    answer.remarks().forEach(out::paragraph);
  }

  void labelled(String label, List<?> items, int most) {
    items.stream()
        .limit(most)
        .forEach(
            item ->
                out.paragraph(
                    Style.BOLD, label + ": ", Style.PLAIN, item.toString(), label.length() + 2));
    more(items.size() - most, label);
  }

  void more(int count, String noun) {
    if (count > 0) {
      out.print(Style.DIM, "... and " + Words.count(count, "more " + noun) + "; --json lists all")
          .line("");
    }
  }

  private void headline(String verdict, RootCause finding) {
    String doubt = finding.confidence() == Confidence.PROVEN ? "" : ", " + finding.confidence();
    out.paragraph(
        Style.BAD,
        verdict + "[" + finding.cause() + doubt + "]: ",
        Style.BOLD,
        finding.summary(),
        2);
  }

  void finding(String verdict, RootCause finding) {
    headline(verdict, finding);
    List<Citation> evidence = finding.evidence().stream().limit(MAX_CITATIONS).toList();
    int digits =
        evidence.stream()
            .mapToInt(cited -> Integer.toString(cited.at().line()).length())
            .max()
            .orElse(1);
    String margin = " ".repeat(digits);
    Location shown = null;
    for (Citation cited : evidence) {
      citation(cited, shown, margin);
      shown = cited.at();
    }
    for (int step = 0; step < finding.explanation().size(); step++) {
      help(margin, step == 0 ? " = why: " : "        ", finding.explanation().get(step));
    }
    List<String> hosts = finding.culpritHosts();
    if (!hosts.isEmpty()) {
      help(margin, " = on:  ", Words.some(hosts, MAX_HOSTS, "host"));
    }
    help(margin, " = fix: ", finding.fix());
    out.line("");
  }

  private void help(String margin, String label, String text) {
    out.paragraph(
        Style.MARGIN, margin + label, Style.PLAIN, text, margin.length() + label.length());
  }

  /// `shown` is the place that was printed before it, if any.
  private void citation(Citation cited, @Nullable Location shown, String margin) {
    // A line of a log has no mark to stay above, and says most at its end, so it may wrap.
    int lines = cited.at().column() == 0 ? 3 : 1;
    Location at = cited.at().clipped(lines * (Terminal.WIDTH - margin.length() - 9));
    if (at.excerpt().isEmpty()) {
      out.print(Style.MARGIN, margin + "--> ")
          .paragraph(Style.PLAIN, at + ": ", Style.PLAIN, cited.text(), margin.length() + 4);
      return;
    }
    boolean sameFile =
        shown != null && shown.file().equals(at.file()) && !shown.excerpt().isEmpty();
    if (!sameFile) {
      out.print(Style.MARGIN, margin + "--> ").line(at.toString());
    }
    if (shown == null || !sameFile || shown.line() != at.line()) {
      String number = Integer.toString(at.line());
      out.paragraph(
          Style.MARGIN,
          margin.substring(number.length()) + number + " | ",
          Style.PLAIN,
          at.excerpt(),
          margin.length() + 5);
    }
    Style style = shown == null ? Style.BAD : Style.MARGIN;
    String marks = at.column() == 0 ? "^" : at.underline(shown == null ? '^' : '-');
    if (at.column() > 0
        && margin.length() + marks.length() + cited.text().length() + 4 > Terminal.WIDTH) {
      out.print(Style.MARGIN, margin + " | ").print(style, marks).line("");
      marks = " ".repeat(Math.min(at.column() - 1, 12)) + " ";
    }
    out.paragraph(
        Style.MARGIN, margin + " | ", style, marks + " " + cited.text(), margin.length() + 5);
  }
}
