package dev.gridlock.eclipse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gridlock.eclipse.ide.Ide;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// Starts a real Eclipse once. `User` works in it, and notes what it sees after each step.
class EclipseTest {
  private static final Path SAMPLES = Path.of(System.getProperty("gridlock.root"), "samples");
  private static final Properties SEEN = new Properties();

  @BeforeAll
  static void useEclipse(@TempDir Path folder) throws Exception {
    assumeTrue(Ide.canStart(), "SKIPPED: the Eclipse test needs Linux and xvfb-run");
    SEEN.putAll(Ide.run(folder));
  }

  private static List<String> seen(String step) {
    return SEEN.getProperty(step).lines().toList();
  }

  private static int lineOf(String text) throws IOException {
    return Files.readAllLines(SAMPLES.resolve("cudecomp.grid")).indexOf(text) + 1;
  }

  @Test
  void simulateMarksTheBranchOnWhichRanksPartWays() throws IOException {
    int branch = lineOf("        if need and local is None:");
    assertThat(seen("simulate"))
        .anyMatch(marker -> marker.startsWith("info cudecomp.grid:" + (branch + 1) + " ranks 0-2"))
        .filteredOn(marker -> marker.startsWith("error"))
        .singleElement()
        .asString()
        .startsWith("error cudecomp.grid:" + branch + " Ranks 3 and 8 never join");
    assertThat(SEEN.getProperty("simulate.view")).contains("HANG", "Fix: Agree", "--grid 3x4");
  }

  @Test
  void theMenuIsOnFilesAndInEditors() {
    List<String> entries = List.of("Simulate", "Run", "Diagnose", "", "Open in Workbench");
    assertThat(seen("menu.explorer")).isEqualTo(entries);
    assertThat(seen("menu.editor")).isEqualTo(entries);
  }

  @Test
  void aClickOnARankGoesToItsLine() throws IOException {
    assertThat(seen("click")).containsExactly("" + lineOf("            local = nccl_init(domain)"));
  }

  @Test
  void savingARepairClearsTheMarkers() {
    assertThat(seen("repair")).isEmpty();
    assertThat(SEEN.getProperty("repair.view")).startsWith("HEALTHY");
  }

  @Test
  void savingAMistakeMarksIt() throws IOException {
    assertThat(seen("mistake"))
        .singleElement()
        .asString()
        .startsWith("error cudecomp.grid:" + lineOf("    sync()"))
        .contains("`synk`", "`sync`");
  }

  @Test
  void aRunIsRefreshedBySimulating() {
    assertThat(SEEN.getProperty("run.view")).startsWith("HEALTHY   Ran");
    assertThat(SEEN.getProperty("mistake.command")).startsWith("simulate ");
  }

  @Test
  void diagnoseMarksTheSourceOfAJobThatRanElsewhere() {
    assertThat(seen("diagnose"))
        .anyMatch(marker -> marker.startsWith("error train.py:34 Rank 1 has stopped making calls"))
        .anyMatch(marker -> marker.startsWith("info train.py:15 "))
        .anyMatch(marker -> marker.startsWith("info logs/nccl_trace_rank_0:0 "));
  }

  @Test
  void deletingAJobsFilesClearsItsMarkersElsewhere() {
    assertThat(seen("delete")).noneMatch(marker -> marker.contains("train.py"));
  }

  @Test
  void openInWorkbenchPassesTheFile() {
    assertThat(seen("open.command")).containsExactly("open -- cudecomp.grid");
  }

  @Test
  void cancellingEndsTheProcess() {
    assertThat(seen("cancel")).containsExactly("0 processes");
  }

  @Test
  void aMissingExecutableIsExplained() {
    assertThat(SEEN.getProperty("missing.view")).contains("Preferences > Gridlock", "/no/gridlock");
  }

  @Test
  void thePreferencePageShowsTheExecutable() {
    assertThat(seen("preferences")).contains("/no/gridlock");
  }

  @Test
  void thePlugInLogsNoError() {
    assertThat(seen("log")).noneMatch(line -> line.contains("dev.gridlock"));
  }
}
