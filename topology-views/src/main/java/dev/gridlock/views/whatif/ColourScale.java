package dev.gridlock.views.whatif;

import dev.gridlock.views.paint.Box;
import dev.gridlock.views.paint.Painter;
import dev.gridlock.views.paint.Theme;
import dev.gridlock.views.picture.Legend;

/// Colours for the positive values from `least` to `most`, on a logarithmic scale.
record ColourScale(double least, double most, int from, int to) {
  private static final int STEPS = 8;
  private static final double STEP_WIDTH = 6;

  /// The scale spans at least this factor, so that slight differences look slight.
  private static final double NARROWEST = 1.5;

  int colour(double value) {
    double share = Math.log(value / least) / Math.log(Math.max(NARROWEST, most / least));
    return Theme.mix(from, to, share > 0 ? Math.min(share, 1) : 0);
  }

  /// Adds the scale to a legend, between the labels of its ends.
  void explain(Painter painter, Legend legend, String low, String high) {
    if (low.equals(high)) {
      legend.swatch(colour(least), high);
      return;
    }
    legend.scale(
        low,
        STEPS * STEP_WIDTH,
        high,
        box -> {
          for (int step = 0; step < STEPS; step++) {
            painter.fill(
                new Box(box.x() + step * STEP_WIDTH, box.y(), STEP_WIDTH, box.height()),
                0,
                colour(least * Math.pow(most / least, step / (STEPS - 1.0))));
          }
        });
  }
}
