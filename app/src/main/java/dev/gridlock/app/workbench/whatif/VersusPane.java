package dev.gridlock.app.workbench.whatif;

import dev.gridlock.app.workbench.document.BackgroundTask;
import dev.gridlock.app.workbench.document.Document;
import dev.gridlock.app.workbench.document.Overrides;
import dev.gridlock.app.workbench.ui.Controls;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.cluster.Cluster;
import dev.gridlock.simulator.engine.Setup;
import dev.gridlock.simulator.layout.Grid;
import dev.gridlock.simulator.layout.Layout;
import dev.gridlock.simulator.layout.Mesh;
import dev.gridlock.simulator.trace.Origin;
import dev.gridlock.simulator.traffic.TimeModel;
import dev.gridlock.views.paint.Picture;
import dev.gridlock.views.paint.Target;
import dev.gridlock.views.picture.ComparisonPicture;
import dev.gridlock.views.whatif.ComparedLayout;
import dev.gridlock.views.whatif.OpenLayout;
import dev.gridlock.views.whatif.PictureStyle;
import dev.gridlock.views.whatif.SweepGrid;
import dev.gridlock.views.whatif.VersusPicture;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javafx.scene.control.TextField;
import javafx.scene.input.KeyCode;
import org.jspecify.annotations.Nullable;

/// The open layout beside another: the user's choice, or else the one that the document was opened
/// with, or else the best of the other grids.
final class VersusPane extends StudyPane {
  private record Question(Origin.Scripted origin, @Nullable Layout rival, Cluster cluster) {}

  private record Answer(TimeModel model, ComparedLayout open, ComparedLayout other) {}

  private final TextField grid = new TextField();
  private final TextField gpus = new TextField();
  private @Nullable Answer answer;

  VersusPane(WhatIf whatIf) {
    super(whatIf);
    grid.setId("versus-grid");
    grid.setPrefColumnCount(11);
    gpus.setPrefColumnCount(2);
    grid.setOnAction(_ -> choose());
    gpus.setOnAction(_ -> choose());
    bar(
        Controls.rigid(Controls.label("Beside", "muted")),
        grid,
        Controls.label("GPUs per node", "muted"),
        gpus,
        Controls.spring(),
        new ClusterMenu(whatIf.cluster(), this::complain));
    onKey(
        KeyCode.ENTER,
        () ->
            Optional.ofNullable(answer)
                .ifPresent(it -> pick(new OpenLayout(it.other().outcome().layout()))));
    follow(
        whatIf.workspace.playback(),
        whatIf.workspace.active().flatMap(Document::baseline),
        whatIf.cluster(),
        whatIf.rival);
  }

  @Override
  void update() {
    Origin.Scripted origin = whatIf.origin();
    if (origin == null) {
      forget();
      answer = null;
      return;
    }
    Question question = new Question(origin, rival(origin.layout()), whatIf.cluster().get());
    if (ask(question, "Simulating", progress -> answer(question, progress), this::show)) {
      answer = null;
      complain("");
    }
  }

  @Override
  Picture picture(PictureStyle style) {
    if (whatIf.origin() == null) {
      return whatIf.withoutScenario(style);
    }
    return answer == null
        ? waiting(style, "Simulating…")
        : new VersusPicture(style, answer.model(), answer.open(), answer.other());
  }

  /// The two change places.
  @Override
  void pick(Target target) {
    Origin.Scripted origin = whatIf.origin();
    if (target instanceof OpenLayout(Layout layout)
        && origin != null
        && !layout.equals(origin.layout())) {
      whatIf.rival.set(origin.layout());
      whatIf.open(layout);
    }
  }

  private @Nullable Layout rival(Layout open) {
    Document document = whatIf.workspace.active().get();
    ComparisonPicture.Side baseline = document == null ? null : document.baseline().get();
    Layout earlier =
        baseline != null && baseline.playback().trace().origin() instanceof Origin.Scripted origin
            ? origin.layout()
            : null;
    return Stream.concat(Stream.ofNullable(whatIf.rival.get()), Stream.ofNullable(earlier))
        .filter(layout -> !layout.equals(open))
        .findFirst()
        .orElse(null);
  }

  private static Answer answer(Question question, Consumer<BackgroundTask.Status> progress) {
    Setup setup = Setup.of(question.origin());
    Layout rival = question.rival();
    if (rival == null) {
      SweepGrid sweepGrid = new SweepGrid(setup, question.cluster(), SweepGrid.ColumnAxis.NOTHING);
      fill(sweepGrid, progress);
      rival =
          sweepGrid
              .bestBeside(setup.layout())
              .orElseThrow(
                  () ->
                      new InputException(
                          "the scenario runs on no other grid of this size; type a grid above"));
    }
    TimeModel model = TimeModel.of(question.cluster());
    return new Answer(
        model, ComparedLayout.of(setup, model), ComparedLayout.of(setup.on(rival), model));
  }

  private void show(Answer found) {
    answer = found;
    Layout other = found.other().outcome().layout();
    grid.setText(other.grid().toString());
    gpus.setText(Integer.toString(other.gpusPerNode()));
    view.refresh();
  }

  private void choose() {
    Origin.Scripted origin = whatIf.origin();
    if (origin == null) {
      return;
    }
    Layout open = origin.layout();
    try {
      int count =
          gpus.getText().isBlank() ? open.gpusPerNode() : Overrides.parseGpus(gpus.getText());
      Mesh mesh = new Mesh(Grid.parse(grid.getText()), open.mesh().order());
      Layout chosen = new Layout(mesh, count, open.placement(), open.clique());
      if (chosen.equals(open)) {
        throw new InputException("that is the open layout; choose another to put beside it");
      }
      complain("");
      whatIf.rival.set(chosen);
    } catch (InputException refusal) {
      complain(message(refusal));
    }
  }
}
