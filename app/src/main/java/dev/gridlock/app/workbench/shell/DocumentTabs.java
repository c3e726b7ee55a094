package dev.gridlock.app.workbench.shell;

import static java.util.stream.Collectors.joining;

import dev.gridlock.app.workbench.document.Document;
import dev.gridlock.app.workbench.document.Workspace;
import dev.gridlock.app.workbench.ui.Controls;
import dev.gridlock.simulator.Words;
import java.nio.file.Path;
import java.util.function.Consumer;
import javafx.beans.value.ObservableValue;
import javafx.css.PseudoClass;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.Label;
import javafx.scene.control.Tooltip;
import javafx.scene.input.MouseButton;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import org.kordamp.ikonli.feather.Feather;

/// A tab for each open document.
public final class DocumentTabs extends HBox {
  private static final PseudoClass ACTIVE = PseudoClass.getPseudoClass("active");

  private final Workspace workspace;
  private final Consumer<Document> onClose;

  public DocumentTabs(Workspace workspace, Consumer<Document> onClose) {
    this.workspace = workspace;
    this.onClose = onClose;
    getStyleClass().add("documents");
    setMinWidth(0);
    workspace.documents().subscribe(this::rebuild);
    workspace.active().subscribe(_ -> rebuild());
  }

  private void rebuild() {
    getChildren().setAll(workspace.documents().stream().map(this::tab).toList());
  }

  private Node tab(Document document) {
    Label name = new Label();
    HBox tab = Controls.row("document", name);
    ObservableValue<Boolean> shown = tab.parentProperty().isNotNull();
    Region light = Controls.styled(new Region(), "light");
    document
        .profile()
        .map(profile -> Words.label(profile.report().verdict()))
        .orElse("")
        .flatMap(
            own ->
                document
                    .report()
                    .map(report -> Words.label(report.verdict()))
                    .orElse(own.isEmpty() ? "none" : own))
        .flatMap(verdict -> document.problem().map(_ -> "error").orElse(verdict))
        .when(shown)
        .subscribe(verdict -> light.getStyleClass().setAll("light", verdict));
    name.textProperty().bind(document.title().when(shown));
    Button close = Controls.iconButton(Feather.X, "Close", () -> onClose.accept(document));
    close.setFocusTraversable(false);
    tab.getChildren().setAll(light, name, close);
    tab.pseudoClassStateChanged(ACTIVE, document.equals(workspace.active().get()));
    if (!document.paths().isEmpty()) {
      name.setTooltip(
          new Tooltip(document.paths().stream().map(Path::toString).collect(joining("\n"))));
    }
    tab.setOnMouseClicked(
        event -> {
          if (event.getButton() == MouseButton.MIDDLE) {
            onClose.accept(document);
          } else {
            workspace.active().set(document);
          }
        });
    return tab;
  }
}
