package dev.gridlock.app.workbench.shell;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gridlock.app.workbench.document.Settings;
import dev.gridlock.app.workbench.ui.View;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArrangementTest {
  @Test
  void anArrangementComesBackAsItWasStored() {
    Settings settings = Settings.forgetful();
    Arrangement.usual(true).store(settings, "dock");
    Arrangement.usual(false).store(settings, "dock");
    assertThat(Arrangement.load(settings, "dock")).contains(Arrangement.usual(false));
    assertThat(Arrangement.usual(true).views()).containsExactlyInAnyOrder(View.values());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "TABS",
        "TABS GRID",
        "TABS GRID NODES",
        "TABS GRID GRID GRID",
        "TABS X X",
        "VERTICAL 0.5"
      })
  void aDamagedOneIsIgnored(String stored) {
    Settings settings = Settings.forgetful();
    settings.set("dock", stored);
    assertThat(Arrangement.load(settings, "dock")).isEmpty();
  }
}
