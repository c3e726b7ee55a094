package dev.gridlock.app.workbench.shell;

import static java.util.stream.Collectors.joining;

import atlantafx.base.theme.Styles;
import dev.gridlock.app.workbench.document.Overrides;
import dev.gridlock.app.workbench.document.Script;
import dev.gridlock.app.workbench.document.Workspace;
import dev.gridlock.app.workbench.ui.Command;
import dev.gridlock.app.workbench.ui.Controls;
import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.layout.Grid;
import dev.gridlock.simulator.layout.Layout;
import dev.gridlock.simulator.layout.Order;
import dev.gridlock.simulator.layout.Placement;
import dev.gridlock.simulator.scenario.code.Parameter;
import dev.gridlock.simulator.trace.Origin;
import dev.gridlock.views.paint.TextStyle;
import dev.gridlock.views.replay.Playback;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javafx.beans.value.ObservableValue;
import javafx.collections.FXCollections;
import javafx.scene.Node;
import javafx.scene.control.Button;
import javafx.scene.control.CheckBox;
import javafx.scene.control.ComboBox;
import javafx.scene.control.Control;
import javafx.scene.control.Label;
import javafx.scene.control.TextField;
import javafx.scene.control.Tooltip;
import javafx.scene.layout.FlowPane;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Priority;
import org.jspecify.annotations.Nullable;
import org.kordamp.ikonli.feather.Feather;

/// The layout and the parameters of the active scenario. Every change simulates it again.
public final class LayoutBar extends HBox {
  private final Workspace workspace;
  private final TextField grid = field("grid", 4);
  private final TextField gpus = field("gpus-per-node", 2);
  private final ComboBox<String> order = choice("order", labels(Order.values()));
  private final ComboBox<String> placement = choice("placement", labels(Placement.values()));
  private final FlowPane fields = Controls.styled(new FlowPane(), "layout-fields");
  private final Label extras = Controls.label("", "muted");
  private final Button reset;
  private final Map<String, Consumer<String>> parameterSetters = new HashMap<>();
  private @Nullable List<Parameter> parameters;

  /// True while the controls are being made to show a result, which is no change of the user's.
  private boolean following;

  public LayoutBar(Workspace workspace, Command resetLayout, Command run) {
    this.workspace = workspace;
    getStyleClass().add("layout-bar");
    reset = resetLayout.button(Feather.ROTATE_CCW);
    onChange(grid, grid.textProperty(), (overrides, text) -> overrides.withGrid(Grid.parse(text)));
    onChange(
        gpus,
        gpus.textProperty(),
        (overrides, text) -> overrides.withGpusPerNode(Overrides.parseGpus(text)));
    onChange(
        order,
        order.valueProperty(),
        (overrides, text) -> overrides.withOrder(Words.parse(Order.class, "order", text)));
    onChange(
        placement,
        placement.valueProperty(),
        (overrides, text) ->
            overrides.withPlacement(Words.parse(Placement.class, "placement", text)));

    Button runButton = run.button(Feather.ZAP, "Run", Styles.ACCENT);
    runButton.setId("run");
    HBox.setHgrow(fields, Priority.ALWAYS);
    fields.setPrefWidth(0);
    fields.setMinWidth(0);
    getChildren().addAll(fields, reset, runButton);
    Controls.follow(
        this,
        this::showResult,
        workspace.playback(),
        workspace.script().flatMap(Script::parameters));
    workspace
        .active()
        .subscribe(
            () ->
                fields.lookupAll(".text-field").forEach(field -> complain((Control) field, null)));
  }

  /// As high as the fields are when they wrap in the room that the buttons leave.
  @Override
  protected double computePrefHeight(double width) {
    double whole = width > 0 || getScene() == null ? width : getScene().getWidth();
    double buttons = reset.prefWidth(-1) + getChildren().getLast().prefWidth(-1) + 2 * getSpacing();
    double rows = fields.prefHeight(whole - buttons - snappedLeftInset() - snappedRightInset());
    return snappedTopInset() + Math.max(rows, reset.prefHeight(-1)) + snappedBottomInset();
  }

  @Override
  protected double computeMinHeight(double width) {
    return computePrefHeight(width);
  }

  @Override
  public void requestFocus() {
    grid.requestFocus();
    grid.selectAll();
  }

  private void showResult() {
    Script script = workspace.script().getValue();
    Playback playback = workspace.playback().getValue();
    following = true;
    offer(script == null ? List.of() : script.parameters().getValue());
    reset.setVisible(script != null && !script.overrides().get().equals(Overrides.NONE));
    if (playback != null && playback.trace().origin() instanceof Origin.Scripted origin) {
      Layout layout = origin.layout();
      Stream<String> clique =
          Stream.of("cliques of " + layout.clique()).filter(_ -> layout.clique() > 0);
      extras.setText(
          Stream.concat(clique, origin.faults().stream().map(fault -> "fault " + fault))
              .collect(joining(", ")));
      Controls.show(extras, !extras.getText().isEmpty());
      show(grid, layout.grid().toString());
      show(gpus, Integer.toString(layout.gpusPerNode()));
      order.setValue(Words.label(layout.mesh().order()));
      placement.setValue(Words.label(layout.placement()));
      origin
          .parameters()
          .forEach((name, value) -> parameterSetters.getOrDefault(name, _ -> {}).accept(value));
    }
    following = false;
  }

  private void offer(List<Parameter> declared) {
    if (declared.equals(parameters)) {
      return;
    }
    parameters = declared;
    parameterSetters.clear();
    if (fields.getChildren().isEmpty()) {
      fields
          .getChildren()
          .addAll(
              named("Grid", grid),
              named("GPUs per node", gpus),
              named("Order", order),
              named("Placement", placement));
    }
    fields.getChildren().remove(4, fields.getChildren().size());
    declared.forEach(
        parameter -> fields.getChildren().add(named(parameter.name(), control(parameter))));
    fields.getChildren().add(extras);
  }

  private Control control(Parameter parameter) {
    String id = "parameter-" + parameter.name();
    BiFunction<Overrides, String, Overrides> change =
        (overrides, text) ->
            overrides.withParameter(parameter.name(), Parameter.spell(parameter.parse(text)));
    if (parameter.fallback() instanceof Boolean) {
      CheckBox box = new CheckBox();
      box.setId(id);
      onChange(box, box.selectedProperty().map(Object::toString), change);
      parameterSetters.put(parameter.name(), value -> box.setSelected(Boolean.parseBoolean(value)));
      return box;
    }
    if (!parameter.choices().isEmpty()) {
      ComboBox<String> box =
          choice(id, parameter.choices().stream().map(Parameter::spell).toList());
      onChange(box, box.valueProperty(), change);
      parameterSetters.put(parameter.name(), box::setValue);
      return box;
    }
    TextField field = field(id, 2);
    onChange(field, field.textProperty(), change);
    parameterSetters.put(parameter.name(), value -> show(field, value));
    return field;
  }

  private void onChange(
      Control control,
      ObservableValue<String> value,
      BiFunction<Overrides, String, Overrides> change) {
    value.addListener(
        (_, _, text) -> {
          Script script = workspace.script().getValue();
          try {
            if (!following && script != null && text != null) {
              script.override(overrides -> change.apply(overrides, text));
            }
            complain(control, null);
          } catch (InputException e) {
            complain(control, e.getMessage());
          }
        });
    if (control instanceof TextField field) {
      // Half-typed text is no mistake until the user says that it is done.
      field.setOnAction(
          _ ->
              Optional.ofNullable(field.getTooltip())
                  .ifPresent(
                      tip -> workspace.withActive(document -> document.complain(tip.getText()))));
      field.focusedProperty().addListener((_, _, _) -> showResultIfInvalid(field));
    }
  }

  private void showResultIfInvalid(TextField field) {
    if (field.getTooltip() != null && !field.isFocused()) {
      showResult();
    }
  }

  private static void complain(Control control, @Nullable String message) {
    control.pseudoClassStateChanged(Styles.STATE_DANGER, message != null);
    control.setTooltip(message == null ? null : new Tooltip(message));
  }

  /// Leaves alone a field whose text the user is typing.
  private void show(TextField field, String text) {
    Script script = workspace.script().getValue();
    boolean typing =
        field.isFocused()
            && script != null
            && script.equals(field.getProperties().get(Script.class))
            && !script.overrides().get().equals(Overrides.NONE);
    field.getProperties().put(Script.class, script);
    if (!typing && !field.getText().equals(text)) {
      field.setText(text);
    }
  }

  private static Node named(String name, Control control) {
    Label label = Controls.label(name, "muted");
    label.setLabelFor(control);
    return Controls.row("layout-field", label, control);
  }

  private static TextField field(String id, int columns) {
    TextField field = new TextField();
    field.setId(id);
    field
        .prefWidthProperty()
        .bind(
            field
                .lengthProperty()
                .map(length -> 22 + 7.3 * Math.clamp(length.longValue(), columns, 40)));
    return field;
  }

  private static ComboBox<String> choice(String id, List<String> choices) {
    ComboBox<String> box = new ComboBox<>(FXCollections.observableArrayList(choices));
    box.setId(id);
    box.setPrefWidth(38 + choices.stream().mapToDouble(TextStyle.BODY::width).max().orElse(0));
    return box;
  }

  private static List<String> labels(Enum<?>[] constants) {
    return Stream.of(constants).map(Words::label).toList();
  }
}
