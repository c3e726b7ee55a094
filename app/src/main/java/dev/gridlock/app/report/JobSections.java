package dev.gridlock.app.report;

import dev.gridlock.app.job.RankComparison;
import dev.gridlock.app.job.RankRecords;
import dev.gridlock.app.job.SourceRoots;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.report.Citation;
import dev.gridlock.simulator.report.Verdict;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.simulator.trace.Origin;
import dev.gridlock.views.picture.Labels;
import dev.gridlock.views.replay.Playback;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/// The parts of a page that quote a job: the culprit beside a peer, and the user's source.
final class JobSections {
  private static final int CALLS_BEFORE = 4;
  private static final int CALLS_AFTER = 12;
  private static final int MOST_FRAMES = 24;
  private static final int LINES_AROUND = 6;
  private static final int MOST_EXCERPTS = 3;

  private JobSections() {}

  /// Markup in which every text is whole and stands alone, so that it can be redacted afterwards.
  static String of(Answer answer, SourceRoots sources) {
    Page page = Page.fragment();
    if (answer.trace().origin() instanceof Origin.Captured
        && answer.report().verdict() != Verdict.HEALTHY) {
      Stream<Location> stands = Stream.empty();
      if (answer.trace().roster().size() > 1) {
        Playback playback = new Playback(answer.analysis(), answer.report());
        RankComparison two =
            RankComparison.of(
                playback, new RankRecords(playback), RankComparison.Pair.usual(playback));
        comparison(two, page);
        stands =
            two.stacks().stream()
                .map(RankComparison.Row::left)
                .filter(cell -> cell.style() == RankComparison.Style.OWN)
                .limit(1)
                .flatMap(cell -> Stream.ofNullable(cell.at()));
      }
      Stream<Location> cited =
          answer.report().findings().stream()
              .flatMap(finding -> finding.evidence().stream())
              .map(Citation::at);
      excerpts(Stream.concat(cited, stands).filter(at -> at.line() > 0).toList(), sources, page);
    }
    return page.toString();
  }

  private static void comparison(RankComparison two, Page page) {
    if (two.isEmpty()) {
      return;
    }
    page.element("h2", "Rank " + two.ranks().rank() + " beside rank " + two.ranks().peer())
        .element("p", two.conclusion())
        .open("table", "diff")
        .open("tr", "")
        .element("th", "Rank " + two.ranks().rank() + ": " + two.heads().left().text())
        .element("th", "Rank " + two.ranks().peer() + ": " + two.heads().right().text())
        .close("tr");
    int size = two.calls().size();
    int centre = two.firstDifference() < 0 ? size : two.firstDifference();
    int end = Math.min(size, centre + CALLS_AFTER);
    for (int row = Math.max(0, centre - CALLS_BEFORE); row < end; row++) {
      row(two.calls().get(row), row == centre ? "first" : "", page);
    }
    if (end < size) {
      page.open("tr", "")
          .element("td", "faint", "Later calls are left out.")
          .element("td", "")
          .close("tr");
    }
    two.stacks().stream().limit(MOST_FRAMES).forEach(row -> row(row, "", page));
    two.lines().forEach(row -> row(row, "", page));
    page.close("table");
  }

  private static void row(RankComparison.Row row, String style, Page page) {
    page.open("tr", style);
    for (RankComparison.Cell cell : List.of(row.left(), row.right())) {
      page.open("td", Words.label(cell.style()))
          .element("samp", cell.text())
          .element("small", cell.place())
          .close("td");
    }
    page.close("tr");
  }

  private static void excerpts(List<Location> places, SourceRoots sources, Page page) {
    Map<String, Optional<SourceRoots.SourceFile>> files = new HashMap<>();
    List<Location> shown = new ArrayList<>();
    for (Location at : places) {
      if (shown.size() == MOST_EXCERPTS
          || shown.stream().anyMatch(other -> isNear(at, other, LINES_AROUND))) {
        continue;
      }
      SourceRoots.SourceFile file = files.computeIfAbsent(at.file(), sources::find).orElse(null);
      if (file == null || file.contradicts(at)) {
        continue;
      }
      shown.add(at);
      page.element("h2", "The source at " + Labels.where(at)).open("div", "source");
      List<String> lines = withoutKeys(file.lines());
      for (int line = Math.max(1, at.line() - LINES_AROUND);
          line <= Math.min(lines.size(), at.line() + LINES_AROUND);
          line++) {
        Location here = Location.of(at.file(), line);
        page.element(
            "pre",
            places.stream().anyMatch(other -> isNear(here, other, 0)) ? "cited" : "",
            "%4d  %s".formatted(line, lines.get(line - 1)));
      }
      page.close("div");
    }
  }

  private static boolean isNear(Location one, Location other, int lines) {
    return SourceRoots.isSameFile(one.file(), other.file())
        && Math.abs(one.line() - other.line()) <= lines;
  }

  /// The page masks each line alone, and a line from the middle of a private key looks like any.
  private static List<String> withoutKeys(List<String> lines) {
    List<String> safe = new ArrayList<>();
    boolean inKey = false;
    for (String line : lines) {
      safe.add(inKey ? "***" : line);
      inKey = line.contains("PRIVATE KEY-----") ? !line.contains("-----END") : inKey;
    }
    return safe;
  }
}
