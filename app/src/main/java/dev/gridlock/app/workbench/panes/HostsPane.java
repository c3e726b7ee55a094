package dev.gridlock.app.workbench.panes;

import static java.util.stream.Collectors.toSet;

import dev.gridlock.app.workbench.document.HostCheck;
import dev.gridlock.app.workbench.document.Workspace;
import dev.gridlock.app.workbench.ui.Controls;
import dev.gridlock.diagnostics.host.Host;
import dev.gridlock.diagnostics.preflight.HostComparison;
import dev.gridlock.diagnostics.preflight.Prediction;
import dev.gridlock.simulator.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import javafx.beans.binding.Bindings;
import javafx.beans.binding.DoubleBinding;
import javafx.beans.property.DoubleProperty;
import javafx.beans.property.ReadOnlyDoubleProperty;
import javafx.css.PseudoClass;
import javafx.geometry.Bounds;
import javafx.scene.control.CheckBox;
import javafx.scene.control.Label;
import javafx.scene.control.ScrollPane;
import javafx.scene.control.Tooltip;
import javafx.scene.layout.BorderPane;
import javafx.scene.layout.GridPane;
import javafx.scene.layout.Priority;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/// Hosts side by side, with what differs and what is at fault marked. The names of the hosts and of
/// the facts stay in view while the rest scrolls.
final class HostsPane extends BorderPane {
  private static final int MAX_NAMED = 40;
  private static final PseudoClass CITED = PseudoClass.getPseudoClass("cited");

  private final Workspace workspace;
  private final List<Label> names = new ArrayList<>();
  private final GridPane grid = Controls.styled(new GridPane(), "hosts");
  private final ScrollPane scroll = Controls.styled(new ScrollPane(grid), "hosts-scroll");
  private final CheckBox onlyMarked = new CheckBox("Only differences and faults");
  private final Label hidden = Controls.label("", "muted");
  private final DoubleBinding left;
  private final DoubleBinding top;

  HostsPane(Workspace workspace) {
    this.workspace = workspace;
    onlyMarked.setId("only-marked");
    scroll.setFitToWidth(true);
    left = offset(scroll.hvalueProperty(), grid.widthProperty(), Bounds::getWidth);
    top = offset(scroll.vvalueProperty(), grid.heightProperty(), Bounds::getHeight);
    setTop(
        Controls.row(
            "hosts-bar",
            Controls.rigid(onlyMarked),
            hidden,
            Controls.spring(),
            Controls.rigid(cell("differs", HostComparison.Mark.ODD)),
            Controls.rigid(cell("at fault", HostComparison.Mark.FAULT))));
    setCenter(scroll);
    setMinSize(0, 0);
    Controls.follow(
        this,
        () -> show(workspace.hosts().getValue()),
        workspace.hosts(),
        onlyMarked.selectedProperty());
  }

  @Override
  public void requestFocus() {
    scroll.requestFocus();
  }

  /// Scrolls to the column of the host that this file describes, and underlines its name.
  void reveal(String file) {
    HostCheck check = workspace.hosts().getValue();
    Set<String> described =
        check == null
            ? Set.of()
            : check.preflight().hosts().stream()
                .map(Prediction::host)
                .filter(host -> host.at("").file().equals(file))
                .map(Host::name)
                .collect(toSet());
    for (int column = 0; check != null && column < names.size(); column++) {
      boolean cited =
          check.facts().columns().get(column).hosts().stream().anyMatch(described::contains);
      names.get(column).pseudoClassStateChanged(CITED, cited);
      if (cited) {
        scroll.setHvalue(column / Math.max(1.0, names.size() - 1));
      }
    }
  }

  private DoubleBinding offset(
      DoubleProperty share, ReadOnlyDoubleProperty extent, ToDoubleFunction<Bounds> side) {
    return Bindings.createDoubleBinding(
        () ->
            Math.rint(
                share.get()
                    * Math.max(0, extent.get() - side.applyAsDouble(scroll.getViewportBounds()))),
        share,
        extent,
        scroll.viewportBoundsProperty());
  }

  private void show(@Nullable HostCheck check) {
    grid.getChildren().clear();
    names.clear();
    if (check == null) {
      return;
    }
    HostComparison facts = check.facts();
    hidden.setText(
        facts.hidden() == 0 ? "" : Words.count(facts.hidden(), "more host") + " not shown");
    grid.add(heading(Controls.label("", "host-name"), true, true), 0, 0);
    for (int column = 0; column < facts.columns().size(); column++) {
      HostComparison.Column hosts = facts.columns().get(column);
      Label name = Controls.label(hosts.title(), "host-name");
      names.add(name);
      name.setTooltip(new Tooltip(Words.some(hosts.hosts(), MAX_NAMED, "host")));
      grid.add(heading(name, false, true), column + 1, 0);
    }
    List<HostComparison.Row> rows =
        facts.rows().stream().filter(row -> !onlyMarked.isSelected() || row.isMarked()).toList();
    HostComparison.Section section = null;
    int line = 1;
    for (HostComparison.Row row : rows) {
      if (row.section() != section) {
        section = row.section();
        grid.add(
            heading(Controls.label(section.toString(), "host-section"), true, false), 0, line++);
      }
      add(row, line++);
    }
    if (rows.isEmpty()) {
      grid.add(Controls.label("The hosts are alike.", "host-fact"), 0, line, 2, 1);
    }
  }

  private void add(HostComparison.Row row, int line) {
    grid.add(heading(Controls.label(row.label(), "host-fact"), true, false), 0, line);
    for (int column = 0; column < row.cells().size(); column++) {
      HostComparison.Cell fact = row.cells().get(column);
      Label cell = Controls.styled(cell(fact.text(), fact.mark()), "host-cell");
      cell.setTooltip(new Tooltip(fact.text()));
      GridPane.setHgrow(cell, Priority.ALWAYS);
      grid.add(cell, column + 1, line);
    }
  }

  /// A mark has an icon as well as a colour.
  private static Label cell(String text, HostComparison.Mark mark) {
    Label cell = Controls.label(text, "host-mark", Words.label(mark));
    if (mark != HostComparison.Mark.USUAL) {
      cell.setGraphic(
          new FontIcon(
              mark == HostComparison.Mark.FAULT ? Feather.ALERT_TRIANGLE : Feather.GIT_COMMIT));
    }
    return cell;
  }

  private Label heading(Label label, boolean staysLeft, boolean staysOnTop) {
    if (staysLeft) {
      Controls.rigid(label).translateXProperty().bind(left);
    }
    if (staysOnTop) {
      label.translateYProperty().bind(top);
    }
    label.setViewOrder((staysLeft ? -1 : 0) + (staysOnTop ? -2 : 0));
    label.setMaxSize(Double.MAX_VALUE, Double.MAX_VALUE);
    return label;
  }
}
