package dev.gridlock.app.workbench.panes;

import static java.util.Objects.requireNonNull;

import dev.gridlock.app.workbench.document.ViewState;
import dev.gridlock.app.workbench.document.Workspace;
import dev.gridlock.app.workbench.ui.Controls;
import dev.gridlock.app.workbench.ui.Rows;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.views.picture.Labels;
import dev.gridlock.views.replay.Mark;
import dev.gridlock.views.replay.Moment;
import dev.gridlock.views.replay.Selection;
import dev.gridlock.views.replay.StackTree;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import javafx.beans.value.ObservableValue;
import javafx.geometry.Insets;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import javafx.scene.layout.StackPane;
import org.jspecify.annotations.Nullable;

/// The stacks of all ranks as one tree, which forks where they part.
final class StacksPane extends StackPane {
  private static final int MOST_ROWS = 5000;

  /// A frame, indented once for each fork above it.
  ///
  /// @param culprits those among its ranks, where they stand with others at a stack's tip
  private record Row(
      CallSite frame, RankList ranks, int forks, boolean starts, Mark mark, RankList culprits) {}

  private final Rows<Row> rows;

  StacksPane(Workspace workspace, Consumer<Location> onCite) {
    rows =
        new Rows<>(
            StacksPane::draw,
            false,
            row -> {
              workspace.pick(Selection.of(row.ranks()));
              if (!row.frame().location().file().isEmpty()) {
                onCite.accept(row.frame().location());
              }
            });
    rows.setId("stacks");
    rows.setFixedCellSize(22);
    rows.getStyleClass().add("fitted");
    rows.setPlaceholder(
        Controls.hint(
            "No stacks at this step",
            "Ranks in a call of a scenario have one. For a real job, add the output of py-spy, gdb or eu-stack."));
    getChildren().add(rows);
    ObservableValue<Moment> moment = workspace.viewState().map(ViewState::moment);
    Controls.follow(this, () -> show(moment.getValue()), moment);
  }

  @Override
  public void requestFocus() {
    rows.requestFocus();
  }

  private void show(@Nullable Moment moment) {
    List<Row> all = new ArrayList<>();
    if (moment != null) {
      // A run of frames without a fork has the same ranks all the way.
      IdentityHashMap<RankList, Set<Mark>> marks = new IdentityHashMap<>();
      flatten(
          moment,
          ranks -> marks.computeIfAbsent(ranks, moment::marks),
          StackTree.of(moment),
          0,
          all);
    }
    rows.getItems().setAll(all);
  }

  private static void flatten(
      Moment moment,
      Function<RankList, Set<Mark>> marksOf,
      StackTree tree,
      int forks,
      List<Row> all) {
    boolean forksHere = tree.children().size() > 1;
    int depth = forksHere && tree.frame() != null ? forks + 1 : forks;
    Comparator<StackTree> culpritsFirst =
        Comparator.comparing(child -> !marksOf.apply(child.ranks()).contains(Mark.CULPRIT));
    for (StackTree child : tree.children().stream().sorted(culpritsFirst).toList()) {
      if (all.size() < MOST_ROWS) {
        boolean starts = forksHere || tree.frame() == null || !child.ranks().equals(tree.ranks());
        Set<Mark> marks = marksOf.apply(child.ranks());
        boolean alike = marks.size() == 1;
        IntStream culprits =
            child.ranks().stream().filter(rank -> moment.mark(rank) == Mark.CULPRIT);
        RankList among =
            alike || !marks.contains(Mark.CULPRIT) || !child.children().isEmpty()
                ? RankList.EMPTY
                : RankList.of(culprits.toArray());
        all.add(
            new Row(
                requireNonNull(child.frame()),
                child.ranks(),
                depth,
                starts,
                alike ? marks.iterator().next() : Mark.BLOCKED,
                among));
        flatten(moment, marksOf, child, depth, all);
      }
    }
  }

  private static Region draw(Row row) {
    CallSite frame = row.frame();
    Label ranks =
        Controls.rigid(
            Controls.label(Labels.ranks(row.ranks(), 12), "chip", Words.label(row.mark())));
    ranks.setVisible(row.starts());
    HBox lead = Controls.rigid(Controls.styled(new HBox(ranks), "stack-ranks"));
    Label function = Controls.label(Labels.function(frame), "code");
    function.setPadding(new Insets(0, 0, 0, 14.0 * row.forks()));
    String file = frame.location().file().isEmpty() ? "" : Labels.where(frame);
    Label culprits =
        Controls.rigid(
            Controls.label(Labels.named(row.culprits(), 12) + " at fault", "chip", "culprit"));
    Controls.show(culprits, !row.culprits().isEmpty());
    return Controls.row(
        "inspected",
        lead,
        function,
        culprits,
        Controls.spring(),
        Controls.rigid(Controls.label(file, "place")));
  }
}
