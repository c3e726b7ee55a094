package dev.gridlock.app.workbench.whatif;

import dev.gridlock.views.paint.Picture;
import dev.gridlock.views.paint.Target;
import dev.gridlock.views.whatif.Cursor;
import dev.gridlock.views.whatif.LinksPicture;
import dev.gridlock.views.whatif.PictureStyle;
import org.jspecify.annotations.Nullable;

/// The wiring of one node of the chosen cluster.
final class LinksPane extends StudyPane {
  private @Nullable Cursor cursor;

  LinksPane(WhatIf whatIf) {
    super(whatIf);
    bar(new ClusterMenu(whatIf.cluster(), this::complain));
    follow(whatIf.cluster());
  }

  @Override
  void update() {
    cursor = null;
    view.fit();
  }

  @Override
  Picture picture(PictureStyle style) {
    return new LinksPicture(style, whatIf.cluster().get(), cursor);
  }

  @Override
  void pick(Target target) {
    if (target instanceof Cursor row) {
      cursor = row;
      view.refresh();
    }
  }
}
