package dev.gridlock.app.workbench.whatif;

import dev.gridlock.app.workbench.document.Overrides;
import dev.gridlock.app.workbench.document.Script;
import dev.gridlock.app.workbench.document.Workspace;
import dev.gridlock.app.workbench.ui.View;
import dev.gridlock.simulator.cluster.Cluster;
import dev.gridlock.simulator.layout.Layout;
import dev.gridlock.simulator.layout.LayoutChoices;
import dev.gridlock.simulator.trace.Origin;
import dev.gridlock.views.paint.Picture;
import dev.gridlock.views.paint.Placeholder;
import dev.gridlock.views.paint.Theme;
import dev.gridlock.views.replay.Playback;
import dev.gridlock.views.whatif.PictureStyle;
import dev.gridlock.views.whatif.SweepGrid;
import java.util.function.Consumer;
import javafx.beans.property.ObjectProperty;
import javafx.beans.property.SimpleObjectProperty;
import javafx.beans.value.ObservableValue;
import javafx.scene.Node;
import org.jspecify.annotations.Nullable;

/// Makes the what-if panes, and holds what they share.
public final class WhatIf {
  final Workspace workspace;
  final ObservableValue<Theme> theme;
  final Consumer<View> reveal;

  /// The layout that the user has put beside the open one, or null.
  final ObjectProperty<Layout> rival = new SimpleObjectProperty<>();

  private final ObjectProperty<Cluster> cluster = new SimpleObjectProperty<>(Cluster.GENERIC);
  private final ObjectProperty<SweepGrid.ColumnAxis> across =
      new SimpleObjectProperty<>(SweepGrid.ColumnAxis.GPUS_PER_NODE);

  /// `reveal` brings a pane to the front.
  public WhatIf(Workspace workspace, ObservableValue<Theme> theme, Consumer<View> reveal) {
    this.workspace = workspace;
    this.theme = theme;
    this.reveal = reveal;
    workspace
        .active()
        .addListener(
            (_, before, _) -> {
              rival.set(null);
              if (before != null) {
                across.set(SweepGrid.ColumnAxis.GPUS_PER_NODE);
              }
            });
  }

  /// What the times are estimated for.
  public ObjectProperty<Cluster> cluster() {
    return cluster;
  }

  /// What the heat map's columns are.
  public ObjectProperty<SweepGrid.ColumnAxis> across() {
    return across;
  }

  public Node heatMap() {
    return new HeatMapPane(this);
  }

  public Node versus() {
    return new VersusPane(this);
  }

  public Node traffic() {
    return new TrafficPane(this);
  }

  public Node links() {
    return new LinksPane(this);
  }

  /// The scenario behind the result on show; null for a real job, or with no result.
  Origin.@Nullable Scripted origin() {
    Playback playback = workspace.playback().getValue();
    return playback != null && playback.trace().origin() instanceof Origin.Scripted origin
        ? origin
        : null;
  }

  /// Says why there is no [#origin].
  Picture withoutScenario(PictureStyle style) {
    return workspace.playback().getValue() == null
        ? Placeholder.notYet(style.theme(), style.width(), style.height())
        : style.hint(
            "Other grids need a scenario",
            "A real job's calls are fixed. To try them on other nodes, give its evidence to gridlock sweep with --placement, --gpus-per-node or --cluster.");
  }

  void open(Layout layout) {
    Script script = workspace.script().getValue();
    if (script != null) {
      script.override(
          old -> new Overrides(LayoutChoices.of(layout), old.parameters(), old.faults()));
    }
  }
}
