package dev.gridlock.views.whatif;

import dev.gridlock.simulator.cluster.Cluster;
import dev.gridlock.simulator.traffic.TimeModel;
import dev.gridlock.views.paint.Align;
import dev.gridlock.views.paint.Painter;
import dev.gridlock.views.paint.Placeholder;
import dev.gridlock.views.paint.TextStyle;
import dev.gridlock.views.paint.Theme;
import dev.gridlock.views.picture.Legend;
import java.util.List;

/// The colours and the size of a picture.
public record PictureStyle(Theme theme, double width, double height) {
  static final double MARGIN = 12;
  static final double LINE = 15;

  public Placeholder hint(String title, String detail) {
    return new Placeholder(title, detail, theme, width, height);
  }

  /// The width between the margins.
  double room() {
    return width - 2 * MARGIN;
  }

  Legend legend(Painter painter) {
    return new Legend(painter, theme, width, height);
  }

  /// Lines of small print downwards from `top`.
  void note(Painter painter, List<String> lines, double top) {
    for (int line = 0; line < lines.size(); line++) {
      painter.text(
          lines.get(line),
          MARGIN,
          top + (line + 0.5) * LINE,
          TextStyle.SMALL,
          theme.muted,
          Align.LEFT);
    }
  }

  static String name(Cluster cluster) {
    return cluster.equals(Cluster.GENERIC) ? "an A100 node" : cluster.name();
  }

  /// The label of the estimates, without its advice for the command line.
  List<String> caveat(TimeModel model) {
    return TextStyle.SMALL.wrap(
        model
            .caveat()
            .replace("`" + model.cluster().name() + "`", name(model.cluster()))
            .replaceFirst("; --calibrate.*", "."),
        room());
  }
}
