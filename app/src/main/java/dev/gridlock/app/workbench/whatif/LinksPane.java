package dev.gridlock.app.workbench.whatif;

import dev.gridlock.simulator.cluster.Cluster;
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
    follow(whatIf.cluster(), whatIf.workspace.evidence());
  }

  @Override
  void update() {
    cursor = null;
    view.fit();
  }

  @Override
  Picture picture(PictureStyle style) {
    if (whatIf.workspace.evidence().getValue() != null
        && whatIf.cluster().get().equals(Cluster.GENERIC)) {
      return style.hint(
          "The wiring is not known",
          "A job's evidence does not describe its nodes. Choose a cluster, or a topology file.");
    }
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
