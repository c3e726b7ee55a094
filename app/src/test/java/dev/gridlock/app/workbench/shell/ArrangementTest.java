package dev.gridlock.app.workbench.shell;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gridlock.app.workbench.document.Settings;
import dev.gridlock.app.workbench.ui.View;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import javafx.geometry.Orientation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArrangementTest {
  @Test
  void anArrangementComesBackAsItWasStored() {
    Settings settings = Settings.forgetful();
    Arrangement.forScenario(true).store(settings, "dock");
    Arrangement.forScenario(false).store(settings, "dock");
    assertThat(Arrangement.load(settings, "dock")).contains(Arrangement.forScenario(false));
    assertThat(
            Stream.of(Arrangement.forScenario(true), Arrangement.forJob())
                .flatMap(usual -> usual.views().stream()))
        .containsOnly(View.values());
  }

  @Test
  void panesComeAndGoAndAnEmptyGroupTakesItsDividerAlong() {
    Arrangement usual = Arrangement.forJob();
    Arrangement few = usual.showing(Set.of(View.DIFF, View.PROBLEMS), usual);
    assertThat(few)
        .isEqualTo(
            new Arrangement.Split(
                Orientation.HORIZONTAL,
                List.of(Arrangement.tabs(View.DIFF), Arrangement.tabs(View.PROBLEMS)),
                List.of(0.56)));
    assertThat(
            few.showing(Set.of(View.DIFF, View.PROBLEMS, View.GRID), usual)
                .groups()
                .getLast()
                .views())
        .containsExactly(View.PROBLEMS, View.GRID);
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
