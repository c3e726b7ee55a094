package dev.gridlock.app.workbench.editor;

import dev.gridlock.app.workbench.document.Problem;
import dev.gridlock.app.workbench.document.Script;
import dev.gridlock.app.workbench.document.ViewState;
import dev.gridlock.app.workbench.document.Workspace;
import dev.gridlock.app.workbench.ui.Command;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.views.replay.Breakpoints;
import dev.gridlock.views.replay.Playback;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.fxmisc.richtext.model.PlainTextChange;
import org.fxmisc.richtext.model.TwoDimensional.Bias;
import org.jspecify.annotations.Nullable;

/// Edits one script, and shows on its lines where the ranks stand and what is wrong.
final class ScenarioEditor extends MarkedCode {
  private final Script script;

  private Set<Integer> reachable = Set.of();
  private @Nullable Playback shown;
  private int selectedLine;

  ScenarioEditor(Script script, Workspace workspace) {
    super(script.text().get(), workspace);
    this.script = script;
    area.setId("scenario");
    Suggestions.install(area);
    Typing.install(area);
    area.plainTextChanges().subscribe(this::edited);
    script.text().subscribe(this::take);
    script.breakpoints().subscribe(this::refreshGutters);
  }

  @Override
  public List<Command> commands() {
    return Stream.concat(
            Stream.of(Command.of("Cut", "", area::cut), Command.of("Paste", "", area::paste)),
            super.commands().stream())
        .toList();
  }

  void undo() {
    area.undo();
  }

  void redo() {
    area.redo();
  }

  /// Scrolls to a new finding, or to the selected rank's line, unless the user is typing.
  void show(@Nullable ViewState here, @Nullable Problem problem) {

    boolean fresh = here != null && !here.playback().equals(shown);
    if (here != null && fresh) {
      reachable = Breakpoints.reachableLines(here.playback().trace());
    }
    mark(LineMarks.of(here == null ? null : here.moment(), problem));
    CallSite site = here == null ? null : here.moment().site(Math.max(0, here.selection().rank()));
    int line = site == null ? 0 : site.location().line();
    List<Location> remarks = remarks();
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

  @Override
  void numberClicked(int line) {
    script.toggleBreakpoint(line);
  }

  @Override
  void refresh(Gutter gutter, int line) {
    super.refresh(gutter, line);
    gutter.showBreakpoint(script.breakpoints().get().contains(line), !reachable.contains(line));
  }
}
