package dev.gridlock.app.workbench.editor;

import static java.util.stream.Collectors.joining;

import dev.gridlock.app.workbench.ui.Appearance;
import dev.gridlock.app.workbench.ui.Controls;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.report.Citation;
import dev.gridlock.views.paint.Target;
import dev.gridlock.views.replay.Mark;
import dev.gridlock.views.replay.RankPosition;
import dev.gridlock.views.replay.Selection;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import javafx.css.PseudoClass;
import javafx.scene.control.Label;
import javafx.scene.control.Tooltip;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import org.jspecify.annotations.Nullable;

/// The margin of one line: the ranks that stand there, its number and its breakpoint. It also holds
/// the line's tint and remark, which reach out over the text: restyling the text is far slower.
final class Gutter extends Region {
  private static final double CHIPS = 78;

  private static final PseudoClass SET = PseudoClass.getPseudoClass("set");
  private static final PseudoClass IDLE = PseudoClass.getPseudoClass("idle");

  private final double lineHeight;
  private final double character;
  private final double numberWidth;
  private final Region editor;
  private final Consumer<Target> onPick;
  private final HBox chips = Controls.styled(new HBox(), "chips");
  private final Label number = Controls.label("", "line-number");
  private final Region tint = new Region();
  private @Nullable Label remark;
  private LineMarks marks = LineMarks.NONE;

  Gutter(
      int line,
      int lines,
      int fontSize,
      Region editor,
      Runnable onToggle,
      Consumer<Target> onPick) {
    lineHeight = Appearance.lineHeight(fontSize);
    character = 0.6 * fontSize;
    numberWidth = lines < 1000 ? 30 : 38;
    this.editor = editor;
    this.onPick = onPick;
    getStyleClass().add("gutter");
    setPrefSize(CHIPS + numberWidth + 6, lineHeight);
    number.setText(Integer.toString(line));
    number.setOnMousePressed(
        event -> {
          onToggle.run();
          event.consume();
        });
    // Unmanaged, so that a change to them does not lay out the whole editor again.
    chips.setManaged(false);
    tint.setManaged(false);
    tint.setMouseTransparent(true);
    setPickOnBounds(false);
    getChildren().addAll(tint, chips, number);
  }

  /// An `idle` breakpoint is one that the replay never passes.
  void showBreakpoint(boolean set, boolean idle) {
    number.pseudoClassStateChanged(SET, set);
    number.pseudoClassStateChanged(IDLE, idle);
  }

  void show(LineMarks next) {
    if (next.equals(marks)) {
      return;
    }
    Citation before = marks.remark();
    marks = next;
    Mark mark = next.tint();
    Controls.restyle(tint, "tint", mark == null ? "none" : Words.label(mark));
    List<RankPosition> places = places();
    int count = places.size();
    while (chips.getChildren().size() < count) {
      chips.getChildren().add(chip(chips.getChildren().size()));
    }
    for (int at = 0; at < chips.getChildren().size(); at++) {
      Label chip = (Label) chips.getChildren().get(at);
      Controls.show(chip, at < count);
      if (at < count) {
        fill(chip, places.get(at), count == 1 ? 10 : 4);
      }
    }
    if (!Objects.equals(before, next.remark())) {
      showRemark(next.remark());
    }
  }

  private void showRemark(@Nullable Citation citation) {
    getChildren().remove(remark);
    remark = citation == null ? null : Controls.label(citation.text().replace("`", ""), "remark");
    if (remark != null) {
      remark.setTooltip(new Tooltip(remark.getText()));
      getChildren().add(remark);
    }
  }

  @Override
  protected void layoutChildren() {
    chips.resizeRelocate(2, 0, CHIPS - 2, lineHeight);
    number.resizeRelocate(CHIPS + 2, 1, numberWidth - 2, lineHeight - 2);
    tint.resizeRelocate(getWidth(), 0, editor.getWidth() - getWidth(), getHeight());
    Citation citation = marks.remark();
    if (remark != null && citation != null) {
      double room = editor.getWidth() - getWidth() - 10;
      double width = Math.min(room, remark.prefWidth(-1));
      double indent = Math.min(Math.max(0, citation.at().column() - 1) * character, room - width);
      remark.resizeRelocate(Math.rint(getWidth() + indent), lineHeight + 1, width, lineHeight);
    }
  }

  /// One chip for the callers, and two at most for those that stand here: the last takes the rest.
  private List<RankPosition> places() {
    List<RankPosition> all = all();
    int last = marks.standing().isEmpty() ? 0 : 1;
    if (all.size() <= last + 1) {
      return all;
    }

    RankPosition rest = all.get(last);
    RankPosition merged =
        new RankPosition(
            RankPosition.ranksOf(all.subList(last, all.size())),
            all.getLast().mark(),
            rest.state(),
            rest.call(),
            rest.activity(),
            rest.site());
    return last == 0 ? List.of(merged) : List.of(all.getFirst(), merged);
  }

  private List<RankPosition> all() {
    return marks.standing().isEmpty() ? marks.calling() : marks.standing();
  }

  private Label chip(int index) {
    Label chip = Controls.rigid(new Label());
    chip.setOnMouseEntered(_ -> chip.setTooltip(new Tooltip(describe(all()))));
    chip.setOnMousePressed(
        event -> {
          onPick.accept(Selection.of(places().get(index).ranks()));
          event.consume();
        });
    return chip;
  }

  private void fill(Label chip, RankPosition place, int length) {
    String runs = place.ranks().brief();
    chip.setText(runs.length() <= length ? runs : "×" + count(place.ranks().size(), length));
    Controls.restyle(
        chip, "label", "chip", marks.standing().isEmpty() ? "caller" : Words.label(place.mark()));
  }

  private static String count(int ranks, int length) {
    return ranks < 1000 || length > 4
        ? Words.number(ranks)
        : ranks < 1_000_000 ? Math.round(ranks / 1000.0) + "k" : ranks / 1_000_000 + "M";
  }

  private static String describe(List<RankPosition> places) {
    return places.stream()
        .map(
            place ->
                Words.capitalised(place.ranks().named())
                    + ": "
                    + place.activity()
                    + (place.mark() == Mark.CULPRIT ? ", at fault" : ""))
        .collect(joining("\n"));
  }
}
