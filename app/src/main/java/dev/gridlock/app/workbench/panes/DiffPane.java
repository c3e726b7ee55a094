package dev.gridlock.app.workbench.panes;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.gridlock.app.job.EvidenceFiles;
import dev.gridlock.app.job.RankComparison;
import dev.gridlock.app.job.RankRecords;
import dev.gridlock.app.workbench.document.BackgroundTask;
import dev.gridlock.app.workbench.document.Problem;
import dev.gridlock.app.workbench.document.ViewState;
import dev.gridlock.app.workbench.document.Workspace;
import dev.gridlock.app.workbench.ui.Controls;
import dev.gridlock.app.workbench.ui.Rows;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.views.replay.Playback;
import dev.gridlock.views.replay.Selection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javafx.geometry.Orientation;
import javafx.geometry.Pos;
import javafx.scene.Node;
import javafx.scene.control.Label;
import javafx.scene.control.SplitPane;
import javafx.scene.control.TextField;
import javafx.scene.control.Tooltip;
import javafx.scene.input.MouseButton;
import javafx.scene.layout.BorderPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import org.jspecify.annotations.Nullable;

/// Two ranks side by side: at first a culprit and a rank that waits for it.
final class DiffPane extends BorderPane implements BackgroundTask.Owner {
  private final Workspace workspace;
  private final Consumer<Location> onCite;
  private final BackgroundTask task = new BackgroundTask();
  private final Head left = new Head("diff-rank");
  private final Head right = new Head("diff-peer");
  private final Label conclusion = Controls.label("", "muted", "diff-conclusion");
  private final Rows<RankComparison.Row> calls = rows("diff-calls");
  private final Rows<RankComparison.Row> details = rows("diff-details");
  private final SplitPane both = Controls.styled(new SplitPane(), "container-branch");
  private final Node top = new VBox(halves(left, right), conclusion);

  private @Nullable Playback playback;
  private RankComparison.Pair pair = new RankComparison.Pair(0, 0);
  private RankComparison.@Nullable Row first;
  private int selected = -1;

  DiffPane(Workspace workspace, Consumer<Location> onCite) {
    this.workspace = workspace;
    this.onCite = onCite;
    both.setOrientation(Orientation.VERTICAL);
    setMinSize(0, 0);
    Controls.follow(this, this::update, workspace.viewState());
  }

  @Override
  public void requestFocus() {
    (calls.getScene() != null ? calls : details.getScene() != null ? details : left.number)
        .requestFocus();
  }

  @Override
  public boolean isBusy() {
    return task.isBusy();
  }

  /// A rank that is selected elsewhere takes the left side if it is at fault, and else the right.
  private void update() {
    ViewState here = workspace.viewState().getValue();
    int rank = here == null ? -1 : here.selection().rank();
    if (here == null || here.playback().ranks() < 2) {
      playback = null;
      task.cancel();
      setTop(null);
      setCenter(Controls.hint("No two ranks to compare", "The evidence does not show two ranks."));
    } else if (!here.playback().equals(playback)) {
      playback = here.playback();
      setCenter(null);
      compare(RankComparison.Pair.usual(playback));
    } else if (rank != selected && rank >= 0 && rank != pair.rank() && rank != pair.peer()) {
      compare(
          here.playback().isCulprit(rank)
              ? new RankComparison.Pair(rank, pair.peer())
              : new RankComparison.Pair(pair.rank(), rank));
    }
    selected = rank;
  }

  private void compare(RankComparison.Pair ranks) {
    Playback subject = requireNonNull(playback);
    pair = ranks;
    task.start(
        "Comparing",
        _ -> RankComparison.of(subject, new RankRecords(subject), ranks),
        this::show,
        failure -> conclusion.setText(Problem.of(failure).message()));
  }

  private void show(RankComparison two) {
    left.show(two.ranks().rank(), two.heads().left());
    right.show(two.ranks().peer(), two.heads().right());
    conclusion.setText(two.conclusion());
    first = two.firstDifference() < 0 ? null : two.calls().get(two.firstDifference());
    calls.getItems().setAll(two.calls());
    calls.reveal(first == null ? two.calls().size() : two.firstDifference());
    details.getItems().setAll(Stream.concat(two.stacks().stream(), two.lines().stream()).toList());
    details.scrollToTop();
    List<Rows<RankComparison.Row>> filled =
        Stream.of(calls, details).filter(rows -> !rows.getItems().isEmpty()).toList();
    if (!filled.equals(both.getItems())) {
      both.getItems().setAll(filled);
      both.setDividerPositions(0.46);
    }
    setTop(top);
    setCenter(both);
  }

  private void chooseTyped() {
    int ranks = requireNonNull(playback).ranks();
    int one = left.typed(ranks);
    int other = right.typed(ranks);
    if (one < 0 || other < 0) {
      conclusion.setText("This job has ranks 0 to " + (ranks - 1) + ".");
    } else {
      compare(new RankComparison.Pair(one, other));
    }
  }

  private Rows<RankComparison.Row> rows(String id) {
    Rows<RankComparison.Row> rows =
        new Rows<>(
            this::draw, false, row -> follow(row.left().at() == null ? row.right() : row.left()));
    rows.setId(id);
    rows.setFixedCellSize(21);
    rows.getStyleClass().addAll("fitted", "diff");
    rows.spell(
        row ->
            Stream.of(row.left(), row.right())
                .map(cell -> (cell.text() + "  " + cell.place()).strip())
                .collect(joining("\t")));
    return rows;
  }

  private Region draw(RankComparison.Row row) {
    return Controls.styled(
        halves(draw(row.left()), draw(row.right())), row.equals(first) ? "first" : "later");
  }

  private Region draw(RankComparison.Cell cell) {
    Label place =
        Controls.rigid(Controls.label(cell.place().replaceFirst("^.+(.{18})$", "…$1"), "place"));
    HBox half =
        Controls.row("diff-cell", Controls.label(cell.text(), "words"), Controls.spring(), place);
    half.setOnMouseEntered(
        _ -> {
          if (!cell.text().isEmpty()) {
            Tooltip.install(
                half, new Tooltip((cell.text() + "\n" + Objects.toString(cell.at(), "")).strip()));
          }
        });
    half.setOnMouseClicked(
        event -> {
          if (event.getButton() == MouseButton.PRIMARY
              && !event.isShiftDown()
              && !event.isShortcutDown()) {
            follow(cell);
            event.consume();
          }
        });
    return Controls.styled(half, Words.label(cell.style()));
  }

  private void follow(RankComparison.Cell cell) {
    if (playback != null && cell.call() != Calls.NONE) {
      workspace.pick(Selection.ofCall(playback.trace(), cell.call()));
    }
    EvidenceFiles job = workspace.evidence().getValue();
    Optional.ofNullable(cell.at())
        .map(at -> job == null ? at : job.lineOf(cell.call(), at))
        .ifPresent(onCite);
  }

  private static HBox halves(Region one, Region other) {
    for (Region half : List.of(one, other)) {
      half.setMinWidth(0);
      half.setPrefWidth(0);
      HBox.setHgrow(half, Priority.ALWAYS);
    }
    return new HBox(4, one, other);
  }

  /// A side's rank, which can be typed over, and its state.
  private final class Head extends HBox {
    private final TextField number = new TextField();
    private final Label state = Controls.label("");

    Head(String id) {
      number.setId(id);
      number.setPrefColumnCount(4);
      number.setTooltip(
          new Tooltip("Type another rank and press Enter, or select one in any view"));
      number.setOnAction(_ -> chooseTyped());
      getStyleClass().addAll("pane-bar", "heading");
      setAlignment(Pos.CENTER_LEFT);
      getChildren()
          .addAll(Controls.rigid(Controls.label("Rank", "strong")), Controls.rigid(number), state);
    }

    void show(int rank, RankComparison.Cell head) {
      number.setText(Integer.toString(rank));
      state.setText(head.text());
      Controls.restyle(
          state, "label", head.style() == RankComparison.Style.OWN ? "danger" : "muted");
    }

    /// -1 if the job has no such rank.
    int typed(int ranks) {
      String text = number.getText().strip();
      return text.matches("\\d{1,9}") && Integer.parseInt(text) < ranks
          ? Integer.parseInt(text)
          : -1;
    }
  }
}
