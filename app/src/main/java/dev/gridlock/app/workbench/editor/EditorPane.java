package dev.gridlock.app.workbench.editor;

import dev.gridlock.app.workbench.document.Document;
import dev.gridlock.app.workbench.document.Script;
import dev.gridlock.app.workbench.document.Workspace;
import dev.gridlock.app.workbench.ui.Controls;
import dev.gridlock.simulator.trace.Location;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import javafx.scene.Node;
import javafx.scene.layout.StackPane;

/// The editor of the active document. Each document keeps its own, with its caret and its undo.
public final class EditorPane extends StackPane {
  private final Workspace workspace;
  private final Map<Script, ScenarioEditor> editors = new HashMap<>();
  private final Node hint =
      Controls.hint(
          "This is a real job", "It has no scenario. The Source pane shows its own code.");

  public EditorPane(Workspace workspace) {
    this.workspace = workspace;
    setMinSize(0, 0);
    Controls.follow(
        this, this::update, workspace.script(), workspace.viewState(), workspace.problem());
    workspace
        .documents()
        .subscribe(
            () ->
                editors
                    .keySet()
                    .removeIf(
                        script ->
                            workspace.documents().stream()
                                .noneMatch(open -> script.equals(open.script().getValue()))));
  }

  @Override
  public void requestFocus() {
    editor().ifPresentOrElse(ScenarioEditor::requestFocus, hint::requestFocus);
  }

  public void goTo(Location at) {
    editor().ifPresent(editor -> editor.goTo(at));
  }

  public void undo() {
    editor().ifPresent(ScenarioEditor::undo);
  }

  public void redo() {
    editor().ifPresent(ScenarioEditor::redo);
  }

  /// On the caret's line.
  public void toggleBreakpoint() {
    Script script = workspace.script().getValue();
    if (script != null) {
      editor().ifPresent(editor -> script.toggleBreakpoint(editor.caretLine()));
    }
  }

  private void update() {
    Document document = workspace.active().get();
    ScenarioEditor editor = editor().orElse(null);
    Node content = editor == null ? hint : editor;
    if (!getChildren().contains(content)) {
      getChildren().setAll(content);
    }
    if (editor != null && document != null) {
      editor.show(document.viewState().getValue(), document.problem().getValue());
    }
  }

  private Optional<ScenarioEditor> editor() {
    return Optional.ofNullable(workspace.active().get())
        .map(document -> document.script().getValue())
        .map(script -> editors.computeIfAbsent(script, _ -> new ScenarioEditor(script, workspace)));
  }
}
