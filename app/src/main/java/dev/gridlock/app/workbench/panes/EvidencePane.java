package dev.gridlock.app.workbench.panes;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.gridlock.app.workbench.document.BackgroundTask;
import dev.gridlock.app.workbench.document.Workspace;
import dev.gridlock.app.workbench.ui.Controls;
import dev.gridlock.app.workbench.ui.Rows;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.report.Citation;
import dev.gridlock.simulator.report.Finding;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.views.picture.Labels;
import dev.gridlock.views.replay.Playback;
import java.util.List;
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
final class EvidencePane extends BorderPane implements BackgroundTask.Owner {
  private static final int PAGE = 1000;
  private static final double ROW = 19;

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
  private @Nullable Playback playback;
  private @Nullable EvidenceFiles files;
  private Location cited = Location.of("", 0);
  private Excerpt excerpt = new Excerpt(1, List.of(), false);

  EvidencePane(Workspace workspace) {
    this.workspace = workspace;
    rows.setId("evidence");
    rows.getStyleClass().add("log");
    rows.setFixedCellSize(ROW);
    quoted.setWrapText(true);
    quoted.setMaxHeight(5 * ROW);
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
    Controls.follow(this, this::followDocument, workspace.playback());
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

  void open(Location asked) {
    followDocument();
    if (files != null) {
      cited = files.reachable(asked);
      String said = files.remark(asked);
      remark.setText(
          Words.capitalised(said.replace("`", ""))
              + (cited.equals(asked) ? "" : " (" + Labels.where(asked) + ")"));
      chooser.setValue(cited.file());
      read(files, cited, true);
    }
  }

  private void followDocument() {
    Playback now = workspace.playback().getValue();
    if (now != null && now.equals(playback)) {
      return;
    }
    playback = now;
    task.cancel();
    EvidenceFiles found = now == null ? null : new EvidenceFiles(now);
    files = found == null || found.names().isEmpty() ? null : found;
    setTop(files == null ? null : bar);
    if (files == null) {
      explain(
          "No evidence files",
          "Open the folder with a real job's logs and dumps to read the lines that a finding cites.");
    } else {
      List<Finding> findings = requireNonNull(now).report().findings();
      Location start =
          findings.stream()
              .flatMap(finding -> finding.evidence().stream())
              .map(Citation::at)
              .findFirst()
              .orElse(Location.of(files.names().getFirst(), 0));
      chooser.getItems().setAll(files.names());
      open(start);
    }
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
    rows.getSelectionModel().select(row);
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
    number.setMinWidth(8 + 7.0 * Integer.toString(excerpt.last()).length());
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
