package dev.gridlock.app.workbench.panes;

import dev.gridlock.app.job.EvidenceFiles;
import dev.gridlock.app.job.LineSearch;
import dev.gridlock.app.workbench.document.BackgroundTask;
import dev.gridlock.app.workbench.document.Problem;
import dev.gridlock.app.workbench.document.Workspace;
import dev.gridlock.app.workbench.ui.Appearance;
import dev.gridlock.app.workbench.ui.Controls;
import dev.gridlock.app.workbench.ui.Rows;
import dev.gridlock.app.workbench.ui.Segments;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.views.picture.Labels;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javafx.beans.value.ObservableValue;
import javafx.scene.control.Label;
import javafx.scene.control.TextField;
import javafx.scene.layout.BorderPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;

/// Finds lines in all of a job's files. Hits are listed as they are found.
final class SearchPane extends BorderPane implements BackgroundTask.Owner {
  private static final int MOST_HITS = 2000;

  private final Workspace workspace;
  private final BackgroundTask task = new BackgroundTask();
  private final TextField text = new TextField();
  private final TextField rank = new TextField();
  private final Segments<LineSearch.Severity> severity =
      new Segments<>(
          List.of(LineSearch.Severity.values()), choice -> Words.capitalised(Words.label(choice)));
  private final Label status = Controls.label("", "muted", "diff-conclusion");
  private final Rows<Location> hits;

  /// What the running search has found and the list does not show yet.
  private Queue<Location> found = new ConcurrentLinkedQueue<>();

  SearchPane(Workspace workspace, Consumer<Location> onCite) {
    this.workspace = workspace;
    hits = new Rows<>(SearchPane::draw, false, onCite);
    hits.setId("hits");
    hits.getStyleClass().addAll("fitted", "sized");
    hits.spell(hit -> Labels.where(hit) + ": " + hit.excerpt());
    workspace.fontSize().subscribe(size -> hits.setFixedCellSize(Appearance.lineHeight(size) + 2));
    text.setId("search-text");
    text.setPromptText("Text to find in all files");
    HBox.setHgrow(text, Priority.ALWAYS);
    rank.setId("search-rank");
    rank.setPromptText("Rank");
    rank.setPrefColumnCount(5);
    status.setId("search-status");
    Stream.<ObservableValue<?>>of(text.textProperty(), rank.textProperty(), severity.value())
        .forEach(input -> input.subscribe((_, _) -> search()));
    workspace
        .active()
        .subscribe(
            (_, _) -> {
              text.clear();
              rank.clear();
              severity.value().set(LineSearch.Severity.ANY);
            });
    task.status().subscribe(_ -> showFound());
    setTop(new VBox(Controls.row("pane-bar", text, rank, severity), status));
    setCenter(hits);
    setMinSize(0, 0);
    search();
  }

  @Override
  public void requestFocus() {
    text.requestFocus();
    text.selectAll();
  }

  @Override
  public boolean isBusy() {
    return task.isBusy();
  }

  private void search() {
    Queue<Location> into = new ConcurrentLinkedQueue<>();
    found = into;
    task.cancel();
    hits.getItems().clear();
    EvidenceFiles files = workspace.evidence().getValue();
    String only = rank.getText().strip();
    if (files == null
        || (text.getText().isEmpty()
            && only.isEmpty()
            && severity.value().get() == LineSearch.Severity.ANY)) {
      status.setText("Type a text, or choose a rank or a severity.");
    } else if (!only.matches("\\d{0,9}")) {
      status.setText("A rank is a number.");
    } else {
      LineSearch query = new LineSearch(text.getText(), severity.value().get());
      status.setText("Searching…");
      task.start(
          "Searching",
          progress ->
              search(
                  files,
                  query,
                  only.isEmpty() ? -1 : Integer.parseInt(only),
                  hit -> {
                    into.add(hit);
                    progress.accept(new BackgroundTask.Status(hit.toString(), -1));
                  }),
          status::setText,
          failure -> status.setText(Problem.of(failure).message()));
    }
  }

  /// In a file of several ranks, a rank's lines are those that name it first.
  private static String search(
      EvidenceFiles files, LineSearch query, int rank, Consumer<Location> onHit) {
    Pattern named =
        Pattern.compile("(?i)(?:(?<![a-z_])(?<!local )rank[ =:]{0,2}|^ *(?=\\d+: ))(\\d{1,7})");
    int[] count = {0};
    int unread = 0;
    for (String file : files.names()) {
      int owner = files.owner(file);
      if (Thread.currentThread().isInterrupted()) {
        throw new CancellationException();
      }
      Predicate<Location> more =
          hit -> {
            Matcher name = named.matcher(hit.excerpt());
            if (rank < 0
                || owner == rank
                || (name.find() && Integer.parseInt(name.group(1)) == rank)) {
              onHit.accept(hit);
              count[0]++;
            }
            return count[0] < MOST_HITS;
          };
      try {
        if ((rank < 0 || owner == rank || owner == EvidenceFiles.SHARED)
            && !files.search(file, query, more)) {
          return "The first "
              + Words.count(MOST_HITS, "line")
              + ". Narrow the search to see others.";
        }
      } catch (InputException _) {
        unread++;
      }
    }
    return Words.count(count[0], "line")
        + " found."
        + (unread == 0 ? "" : " " + Words.count(unread, "file") + " could not be read.");
  }

  private void showFound() {
    hits.getItems().addAll(Stream.generate(found::poll).takeWhile(Objects::nonNull).toList());
  }

  private static Region draw(Location hit) {
    Label place = Controls.rigid(Controls.label(Labels.where(hit), "place"));
    int start = Math.clamp(hit.column() - 1L, 0, hit.excerpt().length());
    int from = start > 60 ? start - 30 : 0;
    String marked = hit.column() == 0 ? "" : hit.marked();
    return Controls.row(
        "hit",
        place,
        Controls.rigid(
            Controls.label((from > 0 ? "…" : "") + hit.excerpt().substring(from, start), "code")),
        Controls.rigid(Controls.label(marked, "code", "found")),
        Controls.label(hit.excerpt().substring(start + marked.length()), "code"));
  }
}
