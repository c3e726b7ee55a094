package dev.gridlock.views.picture;

import dev.gridlock.views.paint.Align;
import dev.gridlock.views.paint.Box;
import dev.gridlock.views.paint.Painter;
import dev.gridlock.views.paint.Raster;
import dev.gridlock.views.paint.TextStyle;
import dev.gridlock.views.paint.Theme;
import dev.gridlock.views.paint.Viewport;
import dev.gridlock.views.replay.Mark;
import java.util.List;

/// The timeline's left margin: each lane's rank, mark and node, or a ruler where lanes are thin.
///
/// @param laneHeight on the sheet, before any zoom
/// @param area that of all lanes, the pinned ones too
record LaneMargin(
    PictureContext context, Viewport viewport, double laneHeight, LaneOrder order, Box area) {
  void paint(Painter painter, List<Lane> lanes) {
    Theme theme = context.theme();
    Box window = area;
    Raster stripes =
        new Raster(new Box(window.x() - 7, window.y(), 4, window.height()), theme.background);
    boolean named = laneHeight * viewport.zoomY() >= 12;
    for (Lane lane : lanes) {
      int rank = lane.rank();
      Mark mark = context.moment().mark(rank);
      int hue = lane.bottom() - lane.top() < 3 ? theme.border : context.hue(rank);
      stripes.fill(
          0,
          lane.top(),
          (int) window.x(),
          lane.bottom(),
          !named && mark == Mark.CULPRIT ? theme.danger : hue);
      if (lane.bottom() - lane.top() >= (named ? 8 : 12)) {
        double y = (lane.top() + lane.bottom()) / 2.0;
        boolean selected = context.selection().ranks().contains(rank);
        int colour = mark == Mark.CULPRIT ? theme.danger : selected ? theme.text : theme.muted;
        painter.text(
            rank
                + (order.alike(rank).size() > 1 && lane.top() >= viewport.window().y()
                    ? " ×" + order.alike(rank).size()
                    : ""),
            window.x() - 12,
            y,
            TextStyle.SMALL,
            colour,
            Align.RIGHT);
        Glyphs.paint(painter, mark, 14, y, 9, theme);
      }
    }
    if (!named) {
      paintRankRuler(painter);
    }
    painter.raster(stripes);
  }

  private void paintRankRuler(Painter painter) {
    Box window = viewport.window();
    int interval = (int) Labels.roundInterval(24 / (laneHeight * viewport.zoomY()));
    int first = Math.ceilDiv((int) (viewport.sheetY(window.y()) / laneHeight), interval) * interval;
    for (int row = first; row < order.ranks.size(); row += interval) {
      int rank = order.ranks.get(row);
      double y = Math.max(window.y() + 6, viewport.y((row + 0.5) * laneHeight));
      if (y > window.bottom() - 6) {
        break;
      }
      painter.text(
          Integer.toString(rank),
          window.x() - 12,
          y,
          TextStyle.SMALL,
          context.theme().muted,
          Align.RIGHT);
    }
  }
}
