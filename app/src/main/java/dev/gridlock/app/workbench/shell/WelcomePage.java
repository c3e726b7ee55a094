package dev.gridlock.app.workbench.shell;

import atlantafx.base.theme.Styles;
import dev.gridlock.app.workbench.document.Settings;
import dev.gridlock.app.workbench.document.Workspace;
import dev.gridlock.app.workbench.ui.Controls;
import java.nio.file.Path;
import java.util.List;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Hyperlink;
import javafx.scene.control.Label;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.Tooltip;
import javafx.scene.layout.FlowPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.StackPane;
import javafx.scene.layout.VBox;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/// What the window shows when no document is: ways to start, the samples and the recent files.
public final class WelcomePage extends ScrollPane {
  private final Workspace workspace;

  public WelcomePage(Workspace workspace, Settings settings, FileCommands files) {
    this.workspace = workspace;
    VBox words =
        new VBox(
            Controls.label("Gridlock", "brand"),
            Controls.label(
                "Find the rank that hangs your job, why it does, and what to change.",
                "muted",
                "tagline"));
    HBox start =
        Controls.row(
            "welcome-start",
            files.openFolder().button(Feather.FOLDER, "Open a job's folder", Styles.ACCENT),
            files.open().button(Feather.FILE_TEXT, "Open a file"),
            files.create().button(Feather.PLUS, "New scenario"),
            Controls.label("or drop logs, dumps, a trace or a scenario here", "muted"));
    FlowPane samples = Controls.styled(new FlowPane(), "cards");
    Sample.all().forEach(sample -> samples.getChildren().add(card(sample)));
    VBox recent = new VBox(2);
    VBox page =
        Controls.styled(
            new VBox(Controls.row("welcome-head", new Logo(52), words), start), "welcome");
    if (!samples.getChildren().isEmpty()) {
      page.getChildren().addAll(Controls.label("Samples", "section"), samples);
    }
    page.getChildren().add(recent);
    Controls.follow(this, () -> showRecent(recent, settings.recent()));
    StackPane centred = new StackPane(page);
    centred.minHeightProperty().bind(heightProperty().subtract(4));
    page.setMaxHeight(USE_PREF_SIZE);
    setContent(centred);
    setFitToWidth(true);
  }

  private Node card(Sample sample) {
    Label name = Controls.label(sample.name(), "strong");
    name.setGraphic(new FontIcon(sample.icon()));
    Label about = Controls.label(sample.about(), "muted");
    about.setWrapText(true);
    Button card = Controls.button("", () -> workspace.open(sample.path()), "sample");
    card.setId("sample-" + sample.name().replace('.', '-'));
    card.setAccessibleText(sample.name());
    card.setTooltip(new Tooltip(sample.about()));
    card.setGraphic(Controls.styled(new VBox(name, about), "sample-words"));
    return card;
  }

  private void showRecent(VBox list, List<Path> paths) {
    list.getChildren().clear();
    if (!paths.isEmpty()) {
      list.getChildren().add(Controls.label("Recent", "section"));
    }
    for (Path path : paths.subList(0, Math.min(5, paths.size()))) {
      Hyperlink link = Controls.rigid(new Hyperlink(String.valueOf(path.getFileName())));
      link.setMnemonicParsing(false);
      link.setOnAction(_ -> workspace.open(path));
      list.getChildren()
          .add(
              Controls.row(
                  "recent", link, Controls.label(String.valueOf(path.getParent()), "muted")));
    }
  }
}
