package dev.gridlock.app.workbench.ui;

import java.util.List;
import org.kordamp.ikonli.feather.Feather;

/// The panes that can be docked, in the order of their shortcuts.
public enum View {
  EDITOR("Scenario", Feather.CODE),
  GRID("Process grid", Feather.GRID),
  NODES("Nodes", Feather.SERVER),
  WAITS("Wait-for graph", Feather.REFRESH_CW),
  TIMELINE("Timeline", Feather.ALIGN_LEFT),
  PROBLEMS("Problems", Feather.ALERT_CIRCLE),
  INSPECTOR("Inspector", Feather.CROSSHAIR),
  STACKS("Stacks", Feather.LAYERS),
  EVIDENCE("Evidence", Feather.FILE_TEXT),
  COMPARE("Compare", Feather.COLUMNS),
  WHAT_IF("What if", Feather.MAP),
  VERSUS("Side by side", Feather.COPY),
  TRAFFIC("Traffic", Feather.SHUFFLE),
  LINKS("Links", Feather.CPU),
  TEAMS("Team slots", Feather.USERS),
  DIFF("Two ranks", Feather.GIT_PULL_REQUEST),
  SOURCE("Source", Feather.CODE),
  SEARCH("Search", Feather.SEARCH);

  private final String title;
  private final Feather icon;

  View(String title, Feather icon) {
    this.title = title;
    this.icon = icon;
  }

  public String title() {
    return title;
  }

  /// Past the ten digits, the shortcuts start again with Shift.
  public String keys() {
    int place = List.of(values()).indexOf(this);
    return "Shortcut+" + (place < 10 ? "" : "Shift+") + (place + 1) % 10;
  }

  public Feather icon() {
    return icon;
  }
}
