package dev.gridlock.app.workbench.editor;

import dev.gridlock.app.workbench.document.Workspace;
import dev.gridlock.app.workbench.ui.Appearance;
import dev.gridlock.app.workbench.ui.Command;
import dev.gridlock.app.workbench.ui.Copying;
import dev.gridlock.app.workbench.ui.FindBar;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.report.Citation;
import dev.gridlock.simulator.trace.Location;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javafx.scene.Node;
import javafx.scene.layout.BorderPane;
import org.fxmisc.flowless.VirtualizedScrollPane;
import org.fxmisc.richtext.CodeArea;
import org.jspecify.annotations.Nullable;

/// Code with a margin that shows where the ranks stand, remarks under its lines, and a find bar.
class MarkedCode extends BorderPane implements FindBar.Owner, Copying.Source {
  final CodeArea area;

  private final Workspace workspace;
  private final FindBar findBar = new FindBar(this::find, this::requestFocus);

  /// The gutters on screen, by line number.
  private final Map<Gutter, Integer> gutters = new HashMap<>();

  private Map<Integer, LineMarks> marks = Map.of();
  private int lineToShow;

  MarkedCode(String text, Workspace workspace) {
    this.workspace = workspace;
    area = new CodeArea(text);
    area.moveTo(0);
    area.showParagraphAtTop(0);
    area.setStyleSpans(0, Highlighter.spans(area.getText()));
    area.widthProperty().subscribe(() -> gutters.keySet().forEach(Gutter::requestLayout));
    workspace
        .fontSize()
        .when(sceneProperty().isNotNull())
        .subscribe(
            size -> area.setParagraphGraphicFactory(paragraph -> gutter(paragraph + 1, size)));
    setMinSize(0, 0);
    setTop(findBar);
    setCenter(new VirtualizedScrollPane<>(area));
  }

  @Override
  public final void requestFocus() {
    area.requestFocus();
  }

  @Override
  public final FindBar findBar() {
    return findBar;
  }

  /// Without a selection, the caret's line.
  @Override
  public final String copied() {
    return area.getSelectedText().isEmpty()
        ? area.getText(area.getCurrentParagraph())
        : area.getSelectedText();
  }

  @Override
  public List<Command> commands() {
    return List.of(
        Command.of("Select all", "", area::selectAll), Command.of("Find…", "", findBar::open));
  }

  final int caretLine() {
    return area.getCurrentParagraph() + 1;
  }

  final void goTo(Location at) {
    int paragraph = Math.clamp(at.line() - 1L, 0, area.getParagraphs().size() - 1);
    area.moveTo(paragraph, Math.clamp(at.column() - 1L, 0, area.getParagraphLength(paragraph)));
    bringIntoView(paragraph + 1);
  }

  final void mark(Map<Integer, LineMarks> lines) {
    List<Location> before = remarks();
    marks = lines;
    if (!before.equals(remarks())) {
      restyleAll();
    }
    refreshGutters();
  }

  /// Where they are, from the top down.
  final List<Location> remarks() {
    return marks.values().stream()
        .flatMap(line -> Stream.ofNullable(line.remark()))
        .map(Citation::at)
        .filter(at -> at.line() > 0)
        .sorted(Comparator.comparingInt(Location::line))
        .toList();
  }

  final void bringIntoView(int line) {
    lineToShow = line;
    requestLayout();
  }

  void numberClicked(int line) {
    area.moveTo(line - 1, 0);
  }

  void refresh(Gutter gutter, int line) {
    gutter.show(marks.getOrDefault(line, LineMarks.NONE));
  }

  final void refreshGutters() {
    gutters.forEach(this::refresh);
  }

  /// Each change of style rebuilds the line's nodes, so none is made without need.
  final void restyle(int paragraph) {
    Location at = remarkAt(paragraph);
    var spans = Highlighter.spans(area.getText(paragraph), at);
    if (!spans.equals(area.getStyleSpans(paragraph))) {
      area.setStyleSpans(paragraph, 0, spans);
    }
    if (area.getParagraph(paragraph).getParagraphStyle().isEmpty() == (at != null)) {
      area.setParagraphStyle(paragraph, at == null ? List.of() : List.of("remarked"));
    }
  }

  @Override
  protected void layoutChildren() {
    super.layoutChildren();
    if (lineToShow > 0) {
      int paragraph = Math.min(lineToShow, area.getParagraphs().size()) - 1;
      int lines = (int) (getHeight() / Appearance.lineHeight(workspace.fontSize().getValue()));
      lineToShow = 0;
      if (!gutters.containsValue(Math.max(1, paragraph))
          || !gutters.containsValue(Math.min(area.getParagraphs().size(), paragraph + 4))) {
        area.showParagraphAtTop(Math.max(0, paragraph - lines / 3));
      }
    }
  }

  private void find(String text, FindBar.Direction direction) {
    List<MatchResult> hits =
        Pattern.compile(text, Pattern.LITERAL | Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE)
            .matcher(area.getText())
            .results()
            .toList();
    if (hits.isEmpty()) {
      findBar.tell("Not found");
      return;
    }
    int from =
        direction == FindBar.Direction.NEXT
            ? area.getSelection().getEnd()
            : area.getSelection().getStart();
    long before = hits.stream().filter(hit -> hit.start() < from).count();
    int index =
        Math.floorMod(before - (direction == FindBar.Direction.PREVIOUS ? 1 : 0), hits.size());
    area.selectRange(hits.get(index).start(), hits.get(index).end());
    bringIntoView(caretLine());
    findBar.tell(Words.number(index + 1L) + " of " + Words.number(hits.size()));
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

  private @Nullable Location remarkAt(int paragraph) {
    Citation remark = marks.getOrDefault(paragraph + 1, LineMarks.NONE).remark();
    return remark == null ? null : remark.at();
  }

  private Node gutter(int line, int fontSize) {
    Gutter gutter =
        new Gutter(
            line,
            area.getParagraphs().size(),
            fontSize,
            area,
            () -> numberClicked(line),
            workspace::pick);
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
}
