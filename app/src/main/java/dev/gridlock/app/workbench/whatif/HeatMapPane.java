package dev.gridlock.app.workbench.whatif;

import dev.gridlock.app.workbench.ui.Controls;
import dev.gridlock.app.workbench.ui.Segments;
import dev.gridlock.app.workbench.ui.View;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.cluster.Cluster;
import dev.gridlock.simulator.engine.Setup;
import dev.gridlock.simulator.layout.Layout;
import dev.gridlock.simulator.trace.Origin;
import dev.gridlock.views.paint.Picture;
import dev.gridlock.views.paint.Spot;
import dev.gridlock.views.paint.Target;
import dev.gridlock.views.whatif.Cursor;
import dev.gridlock.views.whatif.HeatMapPicture;
import dev.gridlock.views.whatif.OpenLayout;
import dev.gridlock.views.whatif.PictureStyle;
import dev.gridlock.views.whatif.SweepGrid;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import javafx.beans.value.ObservableValue;
import javafx.scene.control.CheckBox;
import javafx.scene.control.TextField;
import javafx.scene.input.KeyCode;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;

/// The open scenario on every grid, against GPUs per node or node count.
final class HeatMapPane extends StudyPane {
  private final Segments<SweepGrid.ColumnAxis> across =
      new Segments<>(
          List.of(SweepGrid.ColumnAxis.GPUS_PER_NODE, SweepGrid.ColumnAxis.NODES),
          choice -> choice == SweepGrid.ColumnAxis.NODES ? "Node count" : "GPUs per node");

  private final Segments<SweepGrid.RowOrder> order =
      new Segments<>(
          List.of(SweepGrid.RowOrder.values()), choice -> Words.capitalised(Words.label(choice)));
  private final TextField filter = new TextField();
  private final CheckBox finishing = Controls.rigid(new CheckBox("Only those that finish"));

  /// All that a sweep depends on, but for the grid and the nodes that it is laid out around.
  private List<Object> inputs = List.of();

  private @Nullable Layout centre;

  /// The worker hands the sweep over before filling it, so that results show as they come.
  private AtomicReference<@Nullable SweepGrid> latest = new AtomicReference<>();

  private @Nullable Cursor cursor;

  HeatMapPane(WhatIf whatIf) {
    super(whatIf);
    across.value().bindBidirectional(whatIf.across());
    filter.setId("grid-filter");
    filter.setPromptText("Filter");
    filter.setPrefColumnCount(7);
    setTop(
        new VBox(
            Controls.row(
                "pane-bar",
                across,
                Controls.spring(),
                new ClusterMenu(whatIf.cluster(), this::complain)),
            Controls.row(
                "pane-bar",
                Controls.rigid(Controls.label("Sort by", "muted")),
                order,
                Controls.spring(),
                filter,
                finishing)));
    Stream.<ObservableValue<?>>of(
            order.value(), filter.textProperty(), finishing.selectedProperty())
        .forEach(
            choice ->
                choice.subscribe(
                    (_, _) -> {
                      cursor = null;
                      view.fit();
                      view.refresh();
                    }));
    whatIf
        .workspace
        .active()
        .subscribe(
            (_, _) -> {
              order.value().set(SweepGrid.RowOrder.GRID);
              filter.clear();
              finishing.setSelected(false);
            });
    onKey(KeyCode.ENTER, () -> underCursor().ifPresent(whatIf::open));
    onKey(KeyCode.SPACE, () -> underCursor().ifPresent(this::compare));
    view.setOnContextMenuRequested(
        event -> {
          Spot spot = view.spotAt(event.getX(), event.getY());
          if (spot != null && spot.target() instanceof OpenLayout(Layout layout)) {
            compare(layout);
            event.consume();
          }
        });
    follow(whatIf.workspace.playback(), whatIf.cluster(), whatIf.across());
  }

  @Override
  void update() {
    Origin.Scripted origin = whatIf.origin();
    if (origin == null) {
      forget();
      return;
    }
    Layout open = origin.layout();
    Cluster cluster = whatIf.cluster().get();
    SweepGrid.ColumnAxis axis = whatIf.across().get();
    List<Object> now =
        List.of(
            origin.text(),
            origin.parameters(),
            origin.faults(),
            open.mesh().order(),
            open.placement(),
            cluster.equals(Cluster.GENERIC) ? open.clique() : cluster,
            axis);
    SweepGrid known = latest.get();
    // Opening one of its cells leaves the map as it is.
    if (!now.equals(inputs) || !(open.equals(centre) || (known != null && known.has(open)))) {
      inputs = now;
      centre = open;
      latest = new AtomicReference<>();
      cursor = null;
      view.fit();
    }
    var handover = latest;
    ask(
        handover,
        "Choosing layouts",
        progress -> {
          SweepGrid sweepGrid = handover.get();
          if (sweepGrid == null) {
            sweepGrid = new SweepGrid(Setup.of(origin), cluster, axis);
            handover.set(sweepGrid);
          }
          fill(sweepGrid, progress);
          return sweepGrid;
        },
        _ -> view.refresh());
  }

  @Override
  Picture picture(PictureStyle style) {
    Origin.Scripted origin = whatIf.origin();
    SweepGrid sweepGrid = latest.get();
    if (origin == null) {
      return whatIf.withoutScenario(style);
    }
    if (sweepGrid != null) {
      sweepGrid.show(
          new SweepGrid.RowChoice(
              order.value().get(), filter.getText().strip(), finishing.isSelected()));
    }
    return sweepGrid == null
        ? waiting(style, "Choosing layouts…")
        : new HeatMapPicture(style, sweepGrid, origin.layout(), cursor);
  }

  @Override
  void pick(Target target) {
    SweepGrid sweepGrid = latest.get();
    if (target instanceof Cursor cell) {
      cursor = cell;
    } else if (target instanceof OpenLayout(Layout layout) && sweepGrid != null) {
      cursor = sweepGrid.find(layout);
      whatIf.open(layout);
    }
    view.refresh();
  }

  private Optional<Layout> underCursor() {
    SweepGrid sweepGrid = latest.get();
    return Optional.ofNullable(sweepGrid == null || cursor == null ? null : sweepGrid.at(cursor));
  }

  private void compare(Layout layout) {
    whatIf.rival.set(layout);
    whatIf.reveal.accept(View.VERSUS);
  }
}
