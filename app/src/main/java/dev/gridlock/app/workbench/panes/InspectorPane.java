package dev.gridlock.app.workbench.panes;

import dev.gridlock.app.workbench.document.BackgroundTask;
import dev.gridlock.app.workbench.document.Simulation;
import dev.gridlock.app.workbench.document.ViewState;
import dev.gridlock.app.workbench.document.Workspace;
import dev.gridlock.app.workbench.ui.Controls;
import dev.gridlock.app.workbench.ui.Rows;
import dev.gridlock.app.workbench.ui.Segments;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.views.replay.Mark;
import dev.gridlock.views.replay.Moment;
import dev.gridlock.views.replay.Playback;
import dev.gridlock.views.replay.Seek;
import dev.gridlock.views.replay.Selection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.layout.BorderPane;
import javafx.scene.layout.HBox;

/// The selected rank: its calls, variables, stack and settings.
final class InspectorPane extends BorderPane implements BackgroundTask.Owner {
  private final Workspace workspace;
  private final Label title = Controls.label("", "strong");
  private final Segments<RankFacts.Page> page =
      new Segments<>(
          List.of(RankFacts.Page.values()), choice -> Words.capitalised(Words.label(choice)));
  private final HBox bar = Controls.row("pane-bar", title, Controls.spring(), page);
  private final Label whenEmpty = Controls.paragraph("", "muted", "hint");
  private final Node hint =
      Controls.hint(
          "No rank is selected",
          "Click one in any view, or type its number in the command palette.");

  /// Positions in `facts`. The list itself stays the same, so that it keeps its place.
  private final Rows<Integer> rows;

  private List<RankFacts.Fact> facts = List.of();
  private boolean picking;
  private final BackgroundTask task = new BackgroundTask();
  private List<Object> variablesOf = List.of();
  private Map<Integer, Map<String, String>> variables = Map.of();

  InspectorPane(Workspace workspace, Consumer<Location> onCite) {
    this.workspace = workspace;
    rows =
        new Rows<>(
            () -> {
              FactRow row = new FactRow();
              return position -> row.showing(facts.get(position));
            },
            false,
            position -> pick(facts.get(position), onCite));
    rows.setId("inspector");
    rows.setFixedCellSize(22);
    rows.setPlaceholder(whenEmpty);
    rows.getStyleClass().add("fitted");
    setMinSize(0, 0);
    workspace.active().subscribe((_, _) -> page.value().set(RankFacts.Page.CALLS));
    Controls.follow(this, this::update, workspace.viewState(), page.value());
  }

  @Override
  public void requestFocus() {
    (rows.getScene() == null ? hint : rows).requestFocus();
  }

  private void update() {
    ViewState here = workspace.viewState().getValue();
    int rank = here == null ? -1 : here.selection().rank();
    setTop(rank < 0 ? null : bar);
    setCenter(rank < 0 ? hint : rows);
    if (here == null || rank < 0) {
      return;
    }
    Moment moment = here.moment();
    int others = here.selection().ranks().size() - 1;
    title.setText(
        "Rank "
            + rank
            + (others > 0 ? " and " + Words.number(others) + " more" : "")
            + ", "
            + (moment.mark(rank) == Mark.CULPRIT ? "at fault" : Words.label(moment.state(rank))));

    show(new RankFacts(moment, rank, variables(moment, rank)).on(page.value().get()));
    whenEmpty.setText(task.isBusy() ? "Simulating…" : page.value().get().whenEmpty);
    int call = here.selection().call() == Calls.NONE ? moment.call(rank) : here.selection().call();
    if (!picking) {
      rows.getSelectionModel().clearSelection();
      boolean atCall = page.value().get() == RankFacts.Page.CALLS && call != Calls.NONE;
      rows.reveal(atCall ? moment.trace().position(call) : 0);
    }
  }

  private void show(List<RankFacts.Fact> next) {
    int kept = Math.min(facts.size(), next.size());
    rows.getItems().remove(kept, facts.size());
    facts = next;
    rows.getItems().addAll(IntStream.range(kept, next.size()).boxed().toList());
    rows.redraw();
  }

  @Override
  public boolean isBusy() {
    return task.isBusy();
  }

  /// They are worked out when their page is first shown; until then there are none.
  private Map<Integer, Map<String, String>> variables(Moment moment, int rank) {
    if (page.value().get() == RankFacts.Page.VARIABLES
        && !List.of(moment, rank).equals(variablesOf)) {
      variablesOf = List.of(moment, rank);
      variables = Map.of();
      RankList ranks =
          RankList.of(rank).with(RankList.of(RankFacts.otherSide(moment.playback(), rank)));
      task.start(
          "Finding the variables",
          _ -> Simulation.variables(moment, ranks),
          found -> {
            variables = found;
            update();
          },
          failure ->
              whenEmpty.setText("The variables could not be found: " + failure.getMessage()));
    }
    return variables;
  }

  private void pick(RankFacts.Fact fact, Consumer<Location> onCite) {
    Playback playback = workspace.playback().getValue();
    if (playback != null && fact.call() != Calls.NONE && playback.end().hasBeenMade(fact.call())) {
      picking = true;
      workspace.pick(new Seek(playback.stepOf(fact.call())));
      workspace.pick(Selection.ofCall(playback.trace(), fact.call()));
      picking = false;
    }
    Optional.ofNullable(fact.at()).ifPresent(onCite);
  }
}
