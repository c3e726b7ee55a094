package dev.gridlock.app.workbench.editor;

import dev.gridlock.app.workbench.document.Problem;
import dev.gridlock.app.workbench.document.Script;
import dev.gridlock.app.workbench.document.ViewState;
import dev.gridlock.simulator.report.Citation;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.views.paint.Target;
import dev.gridlock.views.replay.Breakpoints;
import dev.gridlock.views.replay.Playback;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javafx.scene.Node;
import javafx.scene.layout.StackPane;
import org.fxmisc.flowless.VirtualizedScrollPane;
import org.fxmisc.richtext.CodeArea;
import org.fxmisc.richtext.model.PlainTextChange;
import org.fxmisc.richtext.model.TwoDimensional.Bias;
import org.jspecify.annotations.Nullable;

/// Edits one script, and shows on its lines where the ranks stand and what is wrong.
final class ScenarioEditor extends StackPane {
  private final Script script;
  private final Consumer<Target> onPick;
  private final CodeArea area;

  /// The gutters on screen, by line number.
  private final Map<Gutter, Integer> gutters = new HashMap<>();

  private Map<Integer, LineMarks> marks = Map.of();
  private Set<Integer> reachable = Set.of();
  private @Nullable Playback shown;
  private int selectedLine;
  private int lineToShow;

  ScenarioEditor(Script script, Consumer<Target> onPick) {
    this.script = script;
    this.onPick = onPick;
    area = new CodeArea(script.text().get());
    area.setId("scenario");
    area.moveTo(0);
    area.showParagraphAtTop(0);
    area.setParagraphGraphicFactory(paragraph -> gutter(paragraph + 1));
    Typing.install(area);
    area.setStyleSpans(0, Highlighter.spans(area.getText()));
    area.plainTextChanges().subscribe(this::edited);
    script.text().subscribe(this::take);
    script.breakpoints().subscribe(this::refreshGutters);
    area.widthProperty().subscribe(() -> gutters.keySet().forEach(Gutter::requestLayout));
    getChildren().add(new VirtualizedScrollPane<>(area));
  }

  @Override
  public void requestFocus() {
    area.requestFocus();
  }

  int caretLine() {
    return area.getCurrentParagraph() + 1;
  }

  void undo() {
    area.undo();
  }

  void redo() {
    area.redo();
  }

  void goTo(Location at) {
    int paragraph = Math.clamp(at.line() - 1L, 0, area.getParagraphs().size() - 1);
    area.moveTo(paragraph, Math.clamp(at.column() - 1L, 0, area.getParagraphLength(paragraph)));
    bringIntoView(paragraph + 1);
  }

  /// Scrolls to a new finding, or to the selected rank's line, unless the user is typing.
  void show(@Nullable ViewState here, @Nullable Problem problem) {
    Map<Integer, LineMarks> before = marks;
    marks = LineMarks.of(here == null ? null : here.moment(), problem);
    boolean fresh = here != null && !here.playback().equals(shown);
    if (here != null && fresh) {
      reachable = Breakpoints.reachableLines(here.playback().trace());
    }
    if (!remarks(before).equals(remarks(marks))) {
      restyleAll();
    }
    refreshGutters();
    CallSite site = here == null ? null : here.moment().site(Math.max(0, here.selection().rank()));
    int line = site == null ? 0 : site.location().line();
    List<Location> remarks = remarks(marks);
    if (!area.isFocused() || shown == null) {
      if ((fresh || problem != null) && !remarks.isEmpty()) {
        bringIntoView(remarks.getFirst().line());
      } else if (line > 0 && line != selectedLine) {
        bringIntoView(line);
      }
    }
    selectedLine = line;
    shown = here == null ? null : here.playback();
  }

  @Override
  protected void layoutChildren() {
    super.layoutChildren();
    if (lineToShow > 0) {
      int paragraph = Math.min(lineToShow, area.getParagraphs().size()) - 1;
      int lines = (int) (getHeight() / 19);
      lineToShow = 0;
      if (gutters.entrySet().stream().noneMatch(on -> on.getValue() == Math.max(1, paragraph))
          || !gutters.containsValue(Math.min(area.getParagraphs().size(), paragraph + 4))) {
        area.showParagraphAtTop(Math.max(0, paragraph - lines / 3));
      }
    }
  }

  private void bringIntoView(int line) {
    lineToShow = line;
    requestLayout();
  }

  private void edited(PlainTextChange change) {
    shiftBreakpoints(change);
    script.text().set(area.getText());
    int first = area.offsetToPosition(change.getPosition(), Bias.Forward).getMajor();
    IntStream.rangeClosed(first, first + lineEnds(change.getInserted())).forEach(this::restyle);
  }

  /// Follows a change that was not typed here, such as reading the file again.
  private void take(String text) {
    if (!text.equals(area.getText())) {
      area.replaceText(text);
    }
  }

  /// Keeps each breakpoint on its statement as lines come and go above it.
  private void shiftBreakpoints(PlainTextChange change) {
    var start = area.offsetToPosition(change.getPosition(), Bias.Forward);
    int firstMoved = start.getMajor() + (start.getMinor() == 0 ? 1 : 2);
    int added = lineEnds(change.getInserted()) - lineEnds(change.getRemoved());
    if (added != 0) {
      script
          .breakpoints()
          .set(
              script.breakpoints().get().stream()
                  .filter(line -> line < firstMoved || line + added >= firstMoved)
                  .map(line -> line < firstMoved ? line : line + added)
                  .collect(Collectors.toUnmodifiableSet()));
    }
  }

  private static int lineEnds(String text) {
    return (int) text.chars().filter(c -> c == '\n').count();
  }

  /// Restyles the lines that have a remark, and those that had one before they were moved.
  private void restyleAll() {
    for (int paragraph = 0; paragraph < area.getParagraphs().size(); paragraph++) {
      if (remarkAt(paragraph) != null
          || !area.getParagraph(paragraph).getParagraphStyle().isEmpty()) {
        restyle(paragraph);
      }
    }
  }

  /// Each change of style rebuilds the line's nodes, so none is made without need.
  private void restyle(int paragraph) {
    Location at = remarkAt(paragraph);
    var spans = Highlighter.spans(area.getText(paragraph), at);
    if (!spans.equals(area.getStyleSpans(paragraph))) {
      area.setStyleSpans(paragraph, 0, spans);
    }
    if (area.getParagraph(paragraph).getParagraphStyle().isEmpty() == (at != null)) {
      area.setParagraphStyle(paragraph, at == null ? List.of() : List.of("remarked"));
    }
  }

  private @Nullable Location remarkAt(int paragraph) {
    Citation remark = marks.getOrDefault(paragraph + 1, LineMarks.NONE).remark();
    return remark == null ? null : remark.at();
  }

  private static List<Location> remarks(Map<Integer, LineMarks> lines) {
    return lines.values().stream()
        .flatMap(line -> Stream.ofNullable(line.remark()))
        .map(Citation::at)
        .filter(at -> at.line() > 0)
        .sorted(Comparator.comparingInt(Location::line))
        .toList();
  }

  private Node gutter(int line) {
    Gutter gutter = new Gutter(line, area, () -> script.toggleBreakpoint(line), onPick);
    gutter
        .sceneProperty()
        .subscribe(
            scene -> {
              if (scene == null) {
                gutters.remove(gutter);
              } else {
                gutters.put(gutter, line);
                refresh(gutter, line);
              }
            });
    return gutter;
  }

  private void refreshGutters() {
    gutters.forEach(this::refresh);
  }

  private void refresh(Gutter gutter, int line) {
    gutter.show(marks.getOrDefault(line, LineMarks.NONE));
    gutter.showBreakpoint(script.breakpoints().get().contains(line), !reachable.contains(line));
  }
}
