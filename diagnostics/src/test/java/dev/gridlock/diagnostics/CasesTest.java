package dev.gridlock.diagnostics;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gridlock.simulator.report.Citation;
import dev.gridlock.simulator.report.Report;
import dev.gridlock.simulator.trace.RankList;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class CasesTest {
  @ParameterizedTest(name = "{0}")
  @FieldSource("dev.gridlock.diagnostics.Case#ALL")
  void givesTheRightAnswer(Case job) {
    Report report = job.folder().reportIfAny().orElse(null);
    if (report == null) {
      assertThat(job.texts("verdict"))
          .as("%s: nothing is recognised", job)
          .contains("inconclusive");
      return;
    }
    String answer = job + ": " + Folder.answer(report);
    assertThat(job.texts("verdict")).as(answer).contains(report.verdict().toString());
    if (job.expected().has("cause")) {
      assertThat(report.findings()).as(answer).isNotEmpty();
      assertThat(job.texts("cause"))
          .as(answer)
          .contains(report.findings().getFirst().cause().toString());
    }
    if (job.expected().has("culprit_ranks")) {
      assertThat(job.culprits()).as(answer).contains(report.culprits());
    }
    if (job.expected().has("culprit_hosts")) {
      assertThat(
              report.findings().stream()
                  .flatMap(finding -> finding.culpritHosts().stream())
                  .distinct())
          .as(answer)
          .containsExactlyInAnyOrderElementsOf(job.texts("culprit_hosts"));
    }
    String said =
        report.findings().isEmpty()
            ? report.notes().toString()
            : report.findings().stream()
                .map(finding -> finding.summary() + finding.explanation() + finding.fix())
                .collect(joining("\n"));
    String cited =
        report.findings().stream()
            .flatMap(finding -> finding.evidence().stream())
            .map(Citation::text)
            .collect(joining("\n"));
    job.texts("says").forEach(words -> assertThat(said).as(answer).containsPattern("(?i)" + words));
    job.texts("never_says")
        .forEach(words -> assertThat(said).as(answer).doesNotContainPattern("(?i)" + words));
    job.texts("shows")
        .forEach(words -> assertThat(said + cited).as(answer).containsPattern("(?i)" + words));
  }

  @ParameterizedTest(name = "{0}")
  @FieldSource("dev.gridlock.diagnostics.Case#ALL")
  void namesTheSameRanksOrNoneFromPartOfTheFiles(Case job) {
    for (String files : job.texts("also_from")) {
      assertThat(job.only(files).report().culprits())
          .as("%s from %s", job, files)
          .isIn(job.culprits());
    }
    for (String files : job.texts("safe_from")) {
      RankList named = job.only(files).reportIfAny().map(Report::culprits).orElse(RankList.EMPTY);
      assertThat(named.isEmpty() || job.culprits().contains(named))
          .as("%s names %s from %s", job, named, files)
          .isTrue();
    }
  }
}
