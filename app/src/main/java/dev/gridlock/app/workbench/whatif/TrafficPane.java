package dev.gridlock.app.workbench.whatif;

import dev.gridlock.views.paint.Picture;
import dev.gridlock.views.paint.Target;
import dev.gridlock.views.replay.Playback;
import dev.gridlock.views.whatif.Cursor;
import dev.gridlock.views.whatif.Flows;
import dev.gridlock.views.whatif.Frame;
import dev.gridlock.views.whatif.TrafficPicture;
import org.jspecify.annotations.Nullable;

/// The traffic matrix of the result on show, be it of a scenario or of a real job.
final class TrafficPane extends StudyPane {
  private @Nullable Flows flows;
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
    } else if (ask(playback, "Adding up", _ -> new Flows(playback), found -> flows = found)) {
      flows = null;
      cursor = null;
      view.fit();
    }
  }

  @Override
  Picture picture(Frame frame) {
    if (whatIf.workspace.playback().getValue() == null) {
      return whatIf.withoutScenario(frame);
    }
    return flows == null
        ? waiting(frame, "Adding up the traffic…")
        : TrafficPicture.of(frame, flows, cursor);
  }

  @Override
  void pick(Target target) {
    if (target instanceof Cursor cell) {
      cursor = cell;
      view.refresh();
    }
  }
}
