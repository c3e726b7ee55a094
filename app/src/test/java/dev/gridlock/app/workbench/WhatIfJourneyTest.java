package dev.gridlock.app.workbench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gridlock.app.workbench.ui.View;
import dev.gridlock.simulator.sweep.Candidate;
import java.nio.file.Path;
import javafx.scene.input.KeyCode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/// Choosing a layout, by mouse and keyboard.
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class WhatIfJourneyTest {
  @Test
  void theMapLeadsFromAHangToAGridThatFinishes(@TempDir Path settings) {
    try (Session ui = new Session(settings)) {
      ui.open(Session.SAMPLES.resolve("cudecomp.grid")).click("What if");
      ui.clickIn(View.WHAT_IF, "4x3 on 3 nodes of 4 GPUs\nhangs, ranks 3 and 8 at fault");
      assertThat(ui.verdict()).isEqualTo("HANG");

      ui.clickIn(View.WHAT_IF, "3x4 on 3 nodes of 4 GPUs\nfinishes");
      assertThat(ui.verdict()).isEqualTo("HEALTHY");
      assertThat(layout(ui)).isEqualTo("3x4 on 3 nodes of 4 GPUs");

      ui.press(KeyCode.UP).press(KeyCode.LEFT).press(KeyCode.ENTER);
      assertThat(layout(ui)).isEqualTo("2x6 on 6 nodes of 2 GPUs");

      ui.press(KeyCode.UP)
          .press(KeyCode.SPACE)
          .press(KeyCode.CONTROL, KeyCode.SHIFT, KeyCode.DIGIT2);
      ui.press(KeyCode.ENTER);
      assertThat(layout(ui)).isEqualTo("1x12 on 6 nodes of 2 GPUs");

      ui.click("#versus-grid").press(KeyCode.CONTROL, KeyCode.A).type("five").press(KeyCode.ENTER);
      assertThat(ui.text("#pane-versus")).contains("is not a grid");

      ui.click("Node count").clickIn(View.WHAT_IF, "4x6 on 12 nodes of 2 GPUs");
      assertThat(layout(ui)).isEqualTo("4x6 on 12 nodes of 2 GPUs");
    }
  }

  private static String layout(Session ui) {
    return Candidate.layoutOf(ui.here().playback().trace()).toString();
  }

  @Test
  void theMapSortsAndFilters(@TempDir Path settings) {
    try (Session ui = new Session(settings)) {
      ui.open(Session.SAMPLES.resolve("cudecomp.grid"))
          .click("What if")
          .click("Only those that finish");
      assertThatThrownBy(() -> ui.clickIn(View.WHAT_IF, "4x3"))
          .hasMessageContaining("nothing in the picture");
      // The first cell that has any tip is in the top row.
      assertThat(layout(ui.click("Time").clickIn(View.WHAT_IF, ""))).startsWith("3x4");
      assertThat(layout(ui.click("#grid-filter").type("6x").clickIn(View.WHAT_IF, "")))
          .startsWith("6x2");
    }
  }
}
