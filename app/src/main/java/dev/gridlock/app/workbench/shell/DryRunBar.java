package dev.gridlock.app.workbench.shell;

import dev.gridlock.app.Flags;
import dev.gridlock.app.workbench.document.Overrides;
import dev.gridlock.app.workbench.document.Workspace;
import dev.gridlock.app.workbench.ui.Controls;
import dev.gridlock.app.workbench.ui.Overlay;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.layout.Grid;
import dev.gridlock.simulator.layout.Layout;
import dev.gridlock.simulator.layout.Mesh;
import dev.gridlock.simulator.trace.DryRun;
import dev.gridlock.views.replay.Playback;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import javafx.geometry.Pos;
import javafx.scene.control.TextField;
import javafx.scene.layout.HBox;
import org.jspecify.annotations.Nullable;

/// The layout of the active dry run. Entering another runs its command again, once the user has
/// agreed to that command: it comes from a file.
public final class DryRunBar extends HBox {
  private final Workspace workspace;
  private final Overlay overlay;
  private final TextField grid = field("dry-run-grid", 10);
  private final TextField gpus = field("dry-run-gpus", 3);
  private final Set<List<Object>> agreed = new HashSet<>();
  private @Nullable DryRun shown;

  public DryRunBar(Workspace workspace, Overlay overlay) {
    this.workspace = workspace;
    this.overlay = overlay;
    getStyleClass().add("layout-bar");
    setAlignment(Pos.CENTER_LEFT);
    getChildren()
        .addAll(
            Controls.row("layout-field", Controls.label("Grid", "muted"), grid),
            Controls.row("layout-field", Controls.label("GPUs per node", "muted"), gpus),
            Controls.button("Run again", this::change));
    workspace.playback().subscribe(this::show);
  }

  private TextField field(String id, int columns) {
    TextField field = new TextField();
    field.setId(id);
    field.setPrefColumnCount(columns);
    field.setOnAction(_ -> change());
    return field;
  }

  private void show(@Nullable Playback playback) {
    shown = playback == null ? null : playback.trace().origin().dryRun();
    Controls.show(this, shown != null);
    if (shown != null) {
      grid.setText(shown.layout().grid().toString());
      gpus.setText(Integer.toString(shown.layout().gpusPerNode()));
    }
  }

  private void change() {
    DryRun before = shown;
    if (before != null) {
      overlay.attempt("This layout cannot be run", () -> ask(before.on(entered(before.layout()))));
    }
  }

  private Layout entered(Layout before) {
    return new Layout(
        new Mesh(Grid.parse(grid.getText()), before.mesh().order()),
        Overrides.parseGpus(gpus.getText()),
        before.placement(),
        before.clique());
  }

  private void ask(DryRun run) {
    List<Object> command = List.of(run.command(), run.parameters(), run.directory());
    Runnable start =
        () -> {
          agreed.add(command);
          workspace.withActive(document -> document.dryRun(run));
        };
    if (agreed.contains(command)) {
      start.run();
    } else {
      overlay.ask(
          "Run this command?",
          Words.plain(Flags.command(run.filled()))
              + "\n\nIt runs in "
              + Words.plain(run.directory())
              + ", with no network, and its writes are thrown away. It can read your files, so run only what you trust.",
          new Overlay.Answer("Run", start));
    }
  }
}
