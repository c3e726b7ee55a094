package dev.gridlock.app.workbench;

import static javafx.scene.input.KeyCode.CONTROL;
import static javafx.scene.input.KeyCode.ENTER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gridlock.app.workbench.shell.Arrangement;
import dev.gridlock.app.workbench.ui.View;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.report.RankGroup;
import dev.gridlock.simulator.store.TraceFile;
import dev.gridlock.simulator.trace.Origin;
import dev.gridlock.simulator.trace.RankState;
import dev.gridlock.views.paint.Theme;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import javafx.scene.control.ComboBox;
import javafx.scene.input.KeyCode;
import org.fxmisc.richtext.CodeArea;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/// What people do with the workbench, by mouse and keyboard.
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class JourneyTest {
  @TempDir Path folder;
  private Session ui;

  @BeforeEach
  void start() {
    ui = new Session(folder.resolve("settings"));
  }

  @AfterEach
  void stop() {
    ui.close();
  }

  private Path copyOf(String sample) throws IOException {
    return Files.copy(Session.SAMPLES.resolve(sample), folder.resolve(sample));
  }

  /// Puts the caret at the start of the text, and selects it.
  private void select(String text) {
    CodeArea area = (CodeArea) ui.press(CONTROL, KeyCode.DIGIT1).find("#scenario");
    Toolkit.run(
        () ->
            area.selectRange(
                area.getText().indexOf(text), area.getText().indexOf(text) + text.length()));
  }

  @Test
  void theSampleBlamesThreeAndEightAndFinishesOnAnotherGrid() {
    ui.click("#sample-cudecomp-grid");
    assertThat(ui.verdict()).isEqualTo("HANG");
    assertThat(ui.text("#headline")).startsWith("Ranks 3 and 8 never join");
    assertThat(ui.text(".chip.culprit")).isEqualTo("3,8");

    ui.clickIn(View.GRID, "Rank 8 on node2, at fault").press(CONTROL, KeyCode.DIGIT7);
    assertThat(ui.text("#pane-inspector"))
        .contains("Rank 8, at fault", "split on world (never ends)");
    assertThat(ui.click("Variables").text("#inspector")).contains("need False, but True on rank 0");

    ui.press(CONTROL, KeyCode.L).type("3x4");
    assertThat(ui.verdict()).isEqualTo("HEALTHY");
    assertThat(ui.here().playback().report().groups())
        .extracting(RankGroup::state)
        .containsExactly(RankState.FINISHED);
    assertThat(ui.shows(".chip.culprit")).isFalse();
  }

  @Test
  void aRepairInTheEditorRemovesTheFinding() throws IOException {
    Path file = copyOf("node-communicator.grid");
    assertThat(ui.open(file).text("#problems")).contains("never join");

    select("if agree");
    ui.type("if Treu");
    assertThat(ui.verdict()).isEqualTo("ERROR");
    assertThat(ui.text(".remark")).contains("Treu");

    select("Treu");
    ui.type("True");
    assertThat(ui.verdict()).isEqualTo("HEALTHY");
    assertThat(ui.text("#problems")).doesNotContain("never join");

    ui.press(CONTROL, KeyCode.DIGIT0).clickIn(View.COMPARE, "all_reduce on node");
    assertThat(ui.here().moment().activity(0)).isEqualTo("all_reduce on node");

    ui.press(CONTROL, KeyCode.S);
    assertThat(file).content().contains("if True:");
  }

  @Test
  void aFindingOfAPyTorchJobLeadsToItsEvidence() {
    ui.click("#sample-pytorch-skipped-all-reduce");
    assertThat(ui.text("#headline")).startsWith("Rank 2 ").contains("all_reduce");

    ui.click("Evidence");
    // Wander off first, to see that the click leads back.
    ComboBox<?> files = (ComboBox<?>) ui.find("#pane-evidence .combo-box");
    Toolkit.run(() -> files.getSelectionModel().selectLast());
    assertThat(ui.settle().shows(".cited")).isFalse();
    ui.click(".problem.finding");
    assertThat(ui.text("#pane-source")).contains("train.py:", "Locate…");
    ui.click("Evidence").command("3");
    assertThat(ui.text("#pane-evidence .combo-box")).endsWith("nccl_trace_rank_3");
    assertThat(ui.text(".cited")).contains("pending all_reduce on TENSOR_PARALLEL", "train.py:14");

    assertThat(ui.press(KeyCode.F7).text("#position")).doesNotEndWith("the end");
  }

  @Test
  void aCitedLineIsFoundDeepInALog() throws IOException {
    Path task = Session.SAMPLES.resolve("captures/pytorch-slow-checkpoint");
    Path copy = Files.createDirectory(folder.resolve("job"));
    try (Stream<Path> files = Files.list(task)) {
      for (Path file : files.filter(path -> path.toString().endsWith(".log")).toList()) {
        Files.writeString(
            copy.resolve(file.getFileName()),
            "loss 0.25\n".repeat(50_000) + Files.readString(file));
      }
    }
    ui.open(copy).click(".problem.finding");
    String[] cited = ui.text(".cited").split(" ", 2);
    Path file = Path.of((String) ((ComboBox<?>) ui.find("#pane-evidence .combo-box")).getValue());
    assertThat(Integer.parseInt(cited[0])).isGreaterThan(50_000);
    assertThat(Files.readAllLines(file).get(Integer.parseInt(cited[0]) - 1))
        .isEqualToIgnoringWhitespace(cited[1]);
  }

  @Test
  void steppingBackFromTheHangReachesTheDivergence() {
    ui.open(Session.SAMPLES.resolve("cudecomp.grid")).press(KeyCode.F7);
    assertThat(ui.text("#position")).endsWith("first divergence");
    assertThat(ui.here().moment().activity(0)).isNotEqualTo(ui.here().moment().activity(3));

    ui.press(KeyCode.F7);
    assertThat(ui.here().moment().places()).hasSize(1);
    assertThat(ui.text(".chip.running")).isEqualTo("0-11");

    ui.click("First divergence");
    assertThat(ui.text("#position")).endsWith("first divergence");
    assertThat(ui.here().selection().rank()).isEqualTo(3);

    ui.press(CONTROL, KeyCode.DIGIT5).clickIn(View.TIMELINE, "Go to step 1");
    assertThat(ui.text("#position")).startsWith("Step 1 of");
  }

  @Test
  void playRunsToTheEndByItself() {
    ui.open(Session.SAMPLES.resolve("cudecomp.grid")).press(CONTROL, KeyCode.F7);
    assertThat(ui.here().moment().step()).isZero();
    ui.press(KeyCode.F5);
    while (!ui.here().moment().isEnd()) {
      ui.settle();
    }
    assertThat(ui.text("#position")).endsWith("the end");
  }

  @Test
  void variablesFollowTheReplayAndNamesAreCompleted() throws IOException {
    ui.open(
            Files.writeString(
                folder.resolve("loop.grid"), "for turn in range(3):\n    world.barrier()\n"))
        .command("1");
    ui.press(CONTROL, KeyCode.DIGIT7).click("Variables").press(CONTROL, KeyCode.F7);
    assertThat(ui.text("#inspector")).contains("turn 0");
    assertThat(ui.press(KeyCode.F8).text("#inspector")).contains("turn 1");

    select("barrier");
    assertThat(ui.type("all_red").text("#headline")).contains("all_reduce");
    ui.press(CONTROL, KeyCode.SPACE).press(KeyCode.TAB);
    assertThat(Toolkit.call(() -> ui.workbench.workspace().script().getValue().text().get()))
        .contains("world.all_reduce()");
    select("all_reduce()");
    assertThat(ui.type("all_red").text("#headline")).contains("all_reduce(...)");
    assertThat(ui.press(CONTROL, KeyCode.F).type("R").text(".find-result")).endsWith("of 5");
  }

  @Test
  void playingStopsAtABreakpoint() throws InterruptedException {
    ui.open(Session.SAMPLES.resolve("node-communicator.grid"));
    select("row = world");
    ui.press(KeyCode.F9).press(KeyCode.F5);
    while (ui.here().moment().step() == 0) {
      ui.settle();
    }
    // Long enough for another step, if it were still playing.
    Thread.sleep(600);
    assertThat(ui.here().moment().site(0).location().excerpt()).startsWith("row = world");
    assertThat(ui.press(KeyCode.SHIFT, KeyCode.F8).text("#position")).endsWith("the end");
  }

  @Test
  void aRunSaysWhichBackendRanAndCanBeReplayed() {
    ui.open(Session.SAMPLES.resolve("ring.grid")).click("#parameter-grouped").click("#run");
    assertThat(ui.text("#account"))
        .contains("backend", "agrees with the prediction: no hang", "0 wrong");
    assertThat(((Origin.Scripted) ui.here().playback().trace().origin()).engine())
        .isNotEqualTo(Origin.Scripted.SIMULATOR);
    assertThat(ui.press(CONTROL, KeyCode.F7).here().moment().activity(0)).startsWith("nccl_init");
  }

  @Test
  void aDamagedFileGivesAMessage() throws IOException {
    Path trace = folder.resolve("job.trace");
    ui.open(Session.SAMPLES.resolve("ring.grid"));
    TraceFile.save(ui.here().playback().trace(), trace);
    byte[] bytes = Files.readAllBytes(trace);
    Files.write(trace, Arrays.copyOf(bytes, bytes.length * 2 / 3));
    assertThat(ui.open(trace).text("#load-message"))
        .contains("job.trace")
        .doesNotContain("Exception");

    Files.write(trace, bytes);
    assertThat(ui.click("Try again").verdict()).isEqualTo("HANG");

    Path noise = Files.write(folder.resolve("noise.bin"), new byte[] {0, 1, 2, -1, -2});
    assertThat(ui.open(noise).text(".loading")).contains("Could not open noise.bin");
    assertThat(ui.press(CONTROL, KeyCode.W).verdict()).isEqualTo("HANG");
  }

  @Test
  void editsAreNotDroppedWithoutAsking() throws IOException {
    Path file = Files.writeString(folder.resolve("crlf.grid"), "world.barrier()\r\n");
    ui.open(file).press(CONTROL, KeyCode.DIGIT1).type("#").press(ENTER).press(CONTROL, KeyCode.Q);
    assertThat(ui.text(".dialog")).contains("Save your changes to crlf.grid?");
    ui.press(KeyCode.ESCAPE);
    assertThat(ui.text(".document")).contains("crlf.grid •");

    Files.writeString(file, "sync()\r\n");
    assertThat(ui.press(CONTROL, KeyCode.W).press(ENTER).text(".dialog"))
        .contains("changed on disk");
    ui.press(KeyCode.TAB).press(ENTER);
    assertThat(Files.readString(file)).isEqualTo("#\r\nworld.barrier()\r\n");
    assertThat(ui.text(".welcome")).contains("Recent", "crlf.grid");
  }

  private void crashWhileEditing(Path file) throws IOException {
    ui.open(file).press(CONTROL, KeyCode.DIGIT1).type("#mine").close();
    // The draft names this process, which has to look dead.
    try (Stream<Path> drafts = Files.list(folder.resolve("settings/drafts"))) {
      Path draft = drafts.findFirst().orElseThrow();
      Files.writeString(draft, Files.readString(draft).replaceFirst("(owner=\\d+)", "$1 earlier"));
    }
    ui = new Session(folder.resolve("settings"));
  }

  @Test
  void recoveredEditsDoNotReplaceALaterChangeUnasked() throws IOException {
    Path file = copyOf("ring.grid");
    crashWhileEditing(file);
    Files.writeString(file, "sync()\n");
    Toolkit.run(ui.workbench::recover);
    assertThat(ui.settle().press(ENTER).press(CONTROL, KeyCode.S).text(".dialog"))
        .contains("changed on disk");
    assertThat(file).hasContent("sync()\n");
  }

  @Test
  void editsSurviveACrash() throws IOException {
    Path file = copyOf("ring.grid");
    crashWhileEditing(file);
    Toolkit.run(ui.workbench::recover);
    assertThat(ui.settle().text(".dialog")).contains("recovered");
    assertThat(file).content().doesNotContain("#mine");
    ui.press(ENTER).press(CONTROL, KeyCode.S).close();
    assertThat(file).content().startsWith("#mine");
    assertThat(folder.resolve("settings/drafts")).isEmptyDirectory();
  }

  @Test
  void theKeyboardReachesEveryPaneAndTheArrangementIsRemembered() {
    ui.command("sample training");
    for (View view : Toolkit.call(() -> ui.workbench.dock().arrangement().views())) {
      int digit = (List.of(View.values()).indexOf(view) + 1) % 10;
      KeyCode key = KeyCode.valueOf("DIGIT" + digit);
      ui.press(
          !view.keys().contains("Shift")
              ? new KeyCode[] {CONTROL, key}
              : new KeyCode[] {CONTROL, KeyCode.SHIFT, key});
      assertThat(ui.shows("#pane-" + Words.label(view))).as(view.title()).isTrue();
      assertThat(Toolkit.call(() -> ui.workbench.panes().get(view).isFocusWithin()))
          .as(view.title())
          .isTrue();
    }
    ui.command("6").press(CONTROL, KeyCode.DIGIT2).press(KeyCode.RIGHT);
    assertThat(ui.here().selection().rank()).isEqualTo(7);

    ui.press(CONTROL, KeyCode.M);
    assertThat(ui.shows("#pane-nodes")).isFalse();
    ui.press(CONTROL, KeyCode.M)
        .press(CONTROL, KeyCode.SHIFT, KeyCode.M)
        .command("divider left")
        .press(CONTROL, KeyCode.SHIFT, KeyCode.T);
    Arrangement.Split left =
        (Arrangement.Split) Toolkit.call(() -> ui.workbench.dock().arrangement());
    ui.close();

    ui = new Session(folder.resolve("settings")).open(Session.SAMPLES.resolve("ring.grid"));
    Arrangement.Split found =
        (Arrangement.Split) Toolkit.call(() -> ui.workbench.dock().arrangement());
    assertThat(found.views()).isEqualTo(left.views()).containsSequence(View.TRAFFIC, View.GRID);
    assertThat(found.dividers().getFirst()).isBetween(0.34, 0.38);
    assertThat(ui.workbench.theme().get()).isEqualTo(Theme.LIGHT);
  }

  @Test
  void longWorkCanBeCancelled() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("long.grid"),
            "layout(grid=\"2000x2000\")\nfor i in range(9):\n    world.barrier()\n");
    Toolkit.run(() -> ui.workbench.workspace().open(file));
    while (!ui.shows(".replay-bar > .progress-strip")) {
      ui.robot.sleep(20);
    }
    assertThat(ui.click("Cancel").text("#headline")).isEqualTo("Cancelled.");
  }
}
