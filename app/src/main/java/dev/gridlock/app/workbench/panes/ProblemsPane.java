package dev.gridlock.app.workbench.panes;

import dev.gridlock.app.report.ProfileAnswer;
import dev.gridlock.app.workbench.document.HostCheck;
import dev.gridlock.app.workbench.document.Problem;
import dev.gridlock.app.workbench.document.ViewState;
import dev.gridlock.app.workbench.document.Workspace;
import dev.gridlock.app.workbench.ui.Controls;
import dev.gridlock.app.workbench.ui.MessageLine;
import dev.gridlock.app.workbench.ui.Rows;
import dev.gridlock.simulator.profile.ProfileReport;
import dev.gridlock.simulator.report.Citation;
import dev.gridlock.simulator.report.Finding;
import dev.gridlock.simulator.report.Report;
import dev.gridlock.simulator.report.RootCause;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.views.picture.Labels;
import dev.gridlock.views.replay.Playback;
import dev.gridlock.views.replay.Seek;
import dev.gridlock.views.replay.Selection;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import javafx.scene.layout.Region;
import javafx.scene.layout.StackPane;
import javafx.scene.text.Text;
import javafx.scene.text.TextFlow;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/// The whole report: each finding with its evidence, its story and its fix, then notes and gaps.
final class ProblemsPane extends StackPane {
  /// A line of the report, with what a click on it selects and shows.
  private record Row(
      String style,
      Feather icon,
      String text,
      String aside,
      @Nullable Location at,
      @Nullable Selection selection) {
    static Row plain(String style, Feather icon, String text, @Nullable Location at) {
      return new Row(style, icon, text, at == null ? "" : Labels.where(at), at, null);
    }
  }

  private final Rows<Row> rows;

  ProblemsPane(Workspace workspace, Consumer<Location> onCite) {
    rows =
        new Rows<>(
            () -> new Line()::showing,
            true,
            row -> {
              if (row.selection() != null) {
                workspace.pick(new Seek(Integer.MAX_VALUE));
                workspace.pick(row.selection());
              }
              Optional.ofNullable(row.at()).ifPresent(onCite);
            });
    rows.setId("problems");
    rows.spell(row -> (row.text() + "  " + row.aside()).strip());
    rows.setPlaceholder(
        Controls.hint("No problems", "Nothing is stuck, and there is nothing to note."));
    getChildren().add(rows);
    Controls.follow(this, () -> workspace.showResults(this::show), workspace.results());
  }

  @Override
  public void requestFocus() {
    rows.requestFocus();
  }

  private void show(
      @Nullable Playback playback,
      @Nullable HostCheck hosts,
      @Nullable ProfileAnswer profile,
      @Nullable Problem problem) {
    List<Row> all = new ArrayList<>();
    if (problem != null) {
      all.add(Row.plain("finding", Feather.X_OCTAGON, problem.message(), problem.at()));
    } else if (playback != null) {
      describe(playback.report(), finding -> ViewState.selection(playback, finding), all);
    } else if (hosts != null) {
      describe(hosts.preflight().report(), _ -> null, all);
    } else if (profile != null) {
      ProfileReport report = profile.report();
      report.findings().forEach(finding -> describe(finding, List.of(), null, all));
      report.notes().forEach(note -> all.add(Row.plain("note", Feather.INFO, note, null)));
      report.gaps().forEach(gap -> all.add(Row.plain("gap", Feather.HELP_CIRCLE, gap, null)));
    }
    if (!rows.getItems().equals(all)) {
      rows.getItems().setAll(all);
      rows.scrollToTop();
    }
  }

  private static void describe(
      Report report, Function<Finding, @Nullable Selection> selection, List<Row> all) {
    report
        .findings()
        .forEach(finding -> describe(finding, finding.evidence(), selection.apply(finding), all));
    report
        .notes()
        .forEach(note -> all.add(Row.plain("note", Feather.INFO, note.text(), note.at())));
    report.gaps().forEach(gap -> all.add(Row.plain("gap", Feather.HELP_CIRCLE, gap, null)));
  }

  private static void describe(
      RootCause finding, List<Citation> evidence, @Nullable Selection selection, List<Row> all) {
    Location first = evidence.isEmpty() ? null : evidence.getFirst().at();
    String kind = finding.cause() + ", " + finding.confidence();
    all.add(new Row("finding", Feather.ALERT_TRIANGLE, finding.summary(), kind, first, selection));
    evidence.forEach(
        citation ->
            all.add(
                Row.plain(
                    "detail",
                    Feather.CORNER_DOWN_RIGHT,
                    MessageLine.spelledOut(citation),
                    citation.at())));
    finding
        .explanation()
        .forEach(step -> all.add(Row.plain("detail", Feather.CHEVRON_RIGHT, step, null)));
    all.add(Row.plain("fix", Feather.TOOL, finding.fix(), null));
  }

  private static final class Line extends HBox {
    private final FontIcon icon = new FontIcon();
    private final TextFlow words = new TextFlow();
    private @Nullable Row shown;

    Line() {
      HBox.setHgrow(words, Priority.ALWAYS);
      getChildren().addAll(Controls.styled(new StackPane(icon), "problem-icon"), words);
    }

    Region showing(Row row) {
      if (!row.equals(shown)) {
        shown = row;
        List<Text> texts = new ArrayList<>(MessageLine.texts(row.text()));
        if (!row.aside().isEmpty()) {
          texts.add(
              Controls.styled(
                  new Text("  " + row.aside()),
                  row.icon() == Feather.ALERT_TRIANGLE ? "aside" : "place"));
        }
        Controls.restyle(this, "problem", row.style());
        icon.setIconCode(row.icon());
        words.getChildren().setAll(texts);
      }
      return this;
    }
  }
}
