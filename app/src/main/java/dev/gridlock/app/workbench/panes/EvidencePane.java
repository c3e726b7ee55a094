package dev.gridlock.app.workbench.panes;

import static java.util.stream.Collectors.joining;

import dev.gridlock.app.job.EvidenceFiles;
import dev.gridlock.app.job.Excerpt;
import dev.gridlock.app.job.LineSearch;
import dev.gridlock.app.workbench.document.BackgroundTask;
import dev.gridlock.app.workbench.document.Problem;
import dev.gridlock.app.workbench.document.ViewState;
import dev.gridlock.app.workbench.document.Workspace;
import dev.gridlock.app.workbench.ui.Appearance;
import dev.gridlock.app.workbench.ui.Controls;
import dev.gridlock.app.workbench.ui.FindBar;
import dev.gridlock.app.workbench.ui.Rows;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.report.Citation;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.views.picture.Labels;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javafx.scene.control.Button;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Label;
import javafx.scene.control.TextField;
import javafx.scene.layout.BorderPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.VBox;
import javafx.util.StringConverter;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.feather.Feather;

/// A file that a job left behind, at the line that was cited.
final class EvidencePane extends BorderPane implements BackgroundTask.Owner, FindBar.Owner {
  private static final int PAGE = 1000;

  private final Workspace workspace;
  private final BackgroundTask task = new BackgroundTask();
  private final ComboBox<String> chooser = new ComboBox<>();
  private final TextField lineField = new TextField();
  private final Button earlier =
      Controls.iconButton(Feather.CHEVRONS_UP, "Earlier lines", () -> turn(-1));
  private final Button later =
      Controls.iconButton(Feather.CHEVRONS_DOWN, "Later lines", () -> turn(1));
  private final HBox bar =
      Controls.row("pane-bar", chooser, Controls.label("Line", "muted"), lineField, earlier, later);
  private final Rows<Integer> rows = new Rows<>(this::draw, false, this::quote);
  private final Label remark = Controls.paragraph("", "quote-remark");
  private final Label quoted = Controls.label("", "code");
  private final VBox quote = Controls.styled(new VBox(remark, quoted), "quote");
  private final FindBar findBar = new FindBar(this::find, this::requestFocus);
  private final VBox top = new VBox(bar, findBar);
  private int rank = -1;
  private @Nullable EvidenceFiles files;
  private Location cited = Location.of("", 0);
  private Excerpt excerpt = new Excerpt(1, List.of(), false);

  EvidencePane(Workspace workspace) {
    this.workspace = workspace;
    rows.setId("evidence");
    rows.getStyleClass().add("log");
    getStyleClass().add("sized");
    rows.spell(line -> excerpt.lines().get(line - excerpt.first()));
    workspace.fontSize().subscribe(size -> rows.setFixedCellSize(Appearance.lineHeight(size)));
    quoted.setWrapText(true);
    quoted.setMaxHeight(64);
    chooser.setMaxWidth(Double.MAX_VALUE);
    chooser.setPrefWidth(60);
    chooser.setConverter(new FileNames());
    HBox.setHgrow(chooser, Priority.ALWAYS);
    chooser
        .valueProperty()
        .subscribe(
            file -> {
              if (file != null && !file.equals(cited.file())) {
                open(Location.of(file, 0));
              }
            });
    lineField.setId("evidence-line");
    lineField.setPrefColumnCount(6);
    lineField.setOnAction(_ -> goToTypedLine());
    setMinSize(0, 0);
    Controls.follow(this, this::followDocument, workspace.viewState());
  }

  @Override
  public void requestFocus() {
    if (rows.getScene() == null) {
      super.requestFocus();
    } else {
      rows.requestFocus();
    }
  }

  @Override
  public boolean isBusy() {
    return task.isBusy();
  }

  @Override
  public FindBar findBar() {
    return findBar;
  }

  void open(Location at) {
    followDocument();
    if (files != null) {
      cited = at;
      remark.setText(Words.capitalised(files.remark(at).replace("`", "")));
      chooser.setValue(at.file());
      read(files, at, true);
    }
  }

  /// Starts at the first finding's evidence, and then follows the selected rank to its own file.
  private void followDocument() {
    EvidenceFiles now = workspace.evidence().getValue();
    ViewState here = workspace.viewState().getValue();
    int before = rank;
    rank = here == null ? -1 : here.selection().rank();
    if (now == null || now.names().isEmpty()) {
      files = null;
      task.cancel();
      setTop(null);
      explain(
          "No evidence files",
          "Open the folder with a real job's logs and dumps to read the lines that a finding cites.");
    } else if (!now.equals(files)) {
      files = now;
      setTop(top);
      chooser.getItems().setAll(now.names());
      List<Location> citations =
          now.playback().report().findings().stream()
              .flatMap(finding -> finding.evidence().stream())
              .map(Citation::at)
              .toList();
      Predicate<Location> readable = at -> now.contains(at.file());
      open(
          citations.stream()
              .limit(1)
              .filter(readable)
              .findFirst()
              .or(() -> rank < 0 ? Optional.empty() : now.placeOf(rank))
              .or(() -> citations.stream().filter(readable).findFirst())
              .orElse(Location.of(now.names().getFirst(), 0)));
    } else if (rank != before && rank >= 0) {
      now.placeOf(rank).ifPresent(this::open);
    }
  }

  /// Looks through the whole file, not only the lines on show, and goes round at its ends.
  private void find(String text, FindBar.Direction direction) {
    EvidenceFiles source = files;
    if (source == null) {
      return;
    }
    String file = cited.file();
    int from = cited.line() + (direction == FindBar.Direction.NEXT ? 1 : 0);
    boolean back = direction == FindBar.Direction.PREVIOUS;
    findBar.tell("Searching…");
    task.start(
        "Finding",
        _ -> {
          int[] best = {0};
          source.search(
              file,
              new LineSearch(text, LineSearch.Severity.ANY),
              hit -> {
                boolean past = hit.line() >= from;
                if (back && past && best[0] > 0 && best[0] < from) {
                  return false;
                }
                best[0] = back || past || best[0] == 0 ? hit.line() : best[0];
                return back || !past;
              });
          return best[0];
        },
        line -> {
          findBar.tell(line == 0 ? "Not found" : "");
          if (line > 0) {
            open(Location.of(file, line));
          }
        },
        failure -> findBar.tell(Problem.of(failure).message()));
  }

  private void goToTypedLine() {
    String digits = lineField.getText().replaceAll("[,_ ]", "");
    if (digits.matches("\\d{1,9}")) {
      open(Location.of(cited.file(), Integer.parseInt(digits)));
    }
  }

  private void turn(int direction) {
    if (files != null) {
      read(
          files,
          Location.of(cited.file(), direction < 0 ? excerpt.first() : excerpt.last()),
          false);
    }
  }

  private void read(EvidenceFiles source, Location at, boolean isCited) {
    explain("Reading " + Labels.where(at), "");
    task.start(
        "Reading " + at.file(),
        _ -> source.around(at, PAGE),
        page -> show(page, isCited),
        failure ->
            explain(
                Labels.where(at),
                Stream.of(
                        at.excerpt(),
                        remark.getText(),
                        Words.capitalised(failure.getMessage() + "."))
                    .filter(part -> !part.isBlank())
                    .collect(joining("\n\n"))));
  }

  private void show(EvidenceFiles.Page page, boolean isCited) {
    Excerpt lines = page.excerpt();
    if (lines.lines().isEmpty() || page.line() > lines.last()) {
      explain(
          "No such line",
          "The file ends before line " + Words.number(Math.max(1, page.line())) + ".");
      return;
    }
    boolean focused = isFocused();
    rows.getItems().clear();
    excerpt = lines;
    cited = isCited ? Location.of(cited.file(), page.line()) : cited;
    rows.getItems().setAll(IntStream.rangeClosed(lines.first(), lines.last()).boxed().toList());
    lineField.setText(page.line() == 0 ? "" : Integer.toString(page.line()));
    earlier.setDisable(lines.first() == 1);
    later.setDisable(!lines.more());
    setCenter(rows);
    if (isCited && page.line() > 0) {
      quote(page.line());
    }
    int row = Math.max(0, page.line() - lines.first());
    rows.choose(row);
    rows.reveal(row);
    if (focused) {
      rows.requestFocus();
    }
  }

  /// Shows one line in full, however long it is.
  private void quote(int line) {
    quoted.setText(excerpt.lines().get(line - excerpt.first()));
    Controls.show(remark, line == cited.line() && !remark.getText().isEmpty());
    setBottom(quote);
  }

  private void explain(String title, String detail) {
    if (rows.isFocused()) {
      super.requestFocus();
    }
    setCenter(Controls.hint(title, detail));
    setBottom(null);
  }

  private Region draw(int line) {
    Label number = Controls.label(Integer.toString(line), "line-number");
    number.setMinWidth(
        8 + 0.6 * workspace.fontSize().getValue() * Integer.toString(excerpt.last()).length());
    HBox row =
        Controls.row(
            "log-line",
            number,
            Controls.label(excerpt.lines().get(line - excerpt.first()), "code"));
    if (line == cited.line()) {
      row.getStyleClass().add("cited");
    }
    return row;
  }

  /// A file's name with its folder's: the rest of the path is the same for all.
  private static final class FileNames extends StringConverter<String> {
    @Override
    public String toString(@Nullable String path) {
      return path == null
          ? ""
          : path.substring(path.lastIndexOf('/', path.lastIndexOf('/') - 1) + 1);
    }

    @Override
    public String fromString(String name) {
      return name;
    }
  }
}
