package dev.gridlock.app.workbench.whatif;

import dev.gridlock.views.paint.Picture;
import dev.gridlock.views.paint.Target;
import dev.gridlock.views.replay.Playback;
import dev.gridlock.views.whatif.Cursor;
import dev.gridlock.views.whatif.PictureStyle;
import dev.gridlock.views.whatif.TrafficMatrix;
import dev.gridlock.views.whatif.TrafficPicture;
import org.jspecify.annotations.Nullable;

/// The traffic matrix of the result on show, be it of a scenario or of a real job.
final class TrafficPane extends StudyPane {
  private @Nullable TrafficMatrix flows;
  private @Nullable Cursor cursor;

  TrafficPane(WhatIf whatIf) {
    super(whatIf);
    follow(whatIf.workspace.playback());
  }

  @Override
  void update() {
    Playback playback = whatIf.workspace.playback().getValue();
    if (playback == null) {
      forget();
      flows = null;
    } else if (ask(
        playback, "Adding up", _ -> new TrafficMatrix(playback), found -> flows = found)) {
      flows = null;
      cursor = null;
      view.fit();
    }
  }

  @Override
  Picture picture(PictureStyle style) {
    if (whatIf.workspace.playback().getValue() == null) {
      return whatIf.withoutScenario(style);
    }
    return flows == null
        ? waiting(style, "Adding up the traffic…")
        : TrafficPicture.of(style, flows, cursor);
  }

  @Override
  void pick(Target target) {
    if (target instanceof Cursor cell) {
      cursor = cell;
      view.refresh();
    }
  }
}
