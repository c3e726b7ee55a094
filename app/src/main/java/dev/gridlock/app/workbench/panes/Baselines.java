package dev.gridlock.app.workbench.panes;

import dev.gridlock.app.workbench.document.Document;
import dev.gridlock.app.workbench.document.Workspace;
import dev.gridlock.app.workbench.ui.Command;
import dev.gridlock.views.picture.ComparisonPicture;
import dev.gridlock.views.replay.Playback;
import java.util.List;
import java.util.stream.Stream;

/// What the active trace can be compared with.
public final class Baselines {
  private Baselines() {}

  /// The trace as it is now, to be compared with what it becomes, and every other open document.
  public static List<Command> choices(Workspace workspace) {
    return workspace.documents().stream()
        .flatMap(
            document ->
                Stream.ofNullable(document.viewState().getValue())
                    .map(here -> choice(workspace, document, here.playback())))
        .toList();
  }

  private static Command choice(Workspace workspace, Document document, Playback playback) {
    boolean same = document.equals(workspace.active().get());
    var side = new ComparisonPicture.Side(same ? "Before" : document.title().getValue(), playback);
    return Command.of(
        same ? "This trace as it is now" : side.name(),
        "",
        () -> workspace.withActive(active -> active.baseline().set(side)));
  }
}
