package dev.gridlock.app.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gridlock.app.Installation;
import dev.gridlock.app.report.Answer;
import dev.gridlock.app.report.HtmlReport;
import dev.gridlock.app.report.Redaction;
import dev.gridlock.diagnostics.Diagnosis;
import dev.gridlock.diagnostics.Progress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PageTest {
  private static String page(Path job, Redaction redaction) {
    return HtmlReport.of(
        Answer.of(Diagnosis.read(List.of(job), Progress.NONE)),
        SourceRoots.of(List.of(), List.of(job)),
        redaction);
  }

  @Test
  void thePageIsAWholeTicket(@TempDir Path folder) throws IOException {
    assertThat(page(Dumps.write(folder, 4, 2), null))
        .contains(
            "Rank 2 beside rank",
            "First difference",
            "Stack at the call that never ends",
            "The source at train.py:",
            Installation.VERSION)
        .contains("dist.broadcast(batch.scale, 0)  # &lt;b&gt;only here")
        .doesNotContain("hf_abcdef");
  }

  @Test
  void callsThatDifferShareARow(@TempDir Path folder) throws IOException {
    String page = page(Dumps.write(folder, 4, 2), null);
    int row = page.indexOf("<tr class=\"first\">");

    assertThat(page).contains("the two ranks make different calls");
    assertThat(page.substring(row, page.indexOf("</tr>", row)))
        .containsSubsequence("broadcast", "all_reduce");
  }

  @Test
  void aRankWithoutARecordHasNoFirstDifference(@TempDir Path folder) throws IOException {
    Files.delete(Dumps.write(folder, 4, 2).resolve("trace_rank_2.json"));
    assertThat(page(folder, null))
        .contains("No calls of rank 2 were recorded", "stuck: all_reduce")
        .doesNotContain("First difference");
  }

  @Test
  void whatItQuotesIsRedacted(@TempDir Path folder) throws IOException {
    assertThat(page(Dumps.write(folder, 4, 2), new Redaction()))
        .contains("dist.broadcast")
        .doesNotContain("maria", "10.1.2.3", "hf_abcdef", folder.toString());
  }
}
