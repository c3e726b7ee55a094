package dev.gridlock.views.paint;

import org.jspecify.annotations.Nullable;

/// A drawing, laid out for one size. It paints only what is in view, so its cost follows the pixels
/// and not the job. To add a view, implement this: panning, zooming, tips, SVG and PNG come with
/// it.
public interface Picture {
  Sheet sheet();

  void paint(Painter painter, Viewport viewport);

  /// What an arrow key leads to from the current selection.
  default @Nullable Target neighbour(int dx, int dy) {
    return null;
  }

  /// The part of the sheet to keep in view: as a rule, the selection.
  default @Nullable Box interest() {
    return null;
  }

  /// The size that its content fills, for a page, which cannot pan. Null if it has none of its own.
  default @Nullable Box naturalSize() {
    return null;
  }

  /// The part of the sheet that shows the fault, to zoom to.
  default @Nullable Box closeUp() {
    return null;
  }
}
