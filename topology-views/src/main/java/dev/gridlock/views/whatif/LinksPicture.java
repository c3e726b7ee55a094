package dev.gridlock.views.whatif;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.cluster.Cluster;
import dev.gridlock.simulator.cluster.Topology;
import dev.gridlock.views.paint.Align;
import dev.gridlock.views.paint.Box;
import dev.gridlock.views.paint.Painter;
import dev.gridlock.views.paint.Pen;
import dev.gridlock.views.paint.Picture;
import dev.gridlock.views.paint.Sheet;
import dev.gridlock.views.paint.Spot;
import dev.gridlock.views.paint.Target;
import dev.gridlock.views.paint.TextStyle;
import dev.gridlock.views.paint.Theme;
import dev.gridlock.views.paint.Viewport;
import dev.gridlock.views.picture.Legend;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// One node of a cluster: PCIe from the CPUs on the left to the GPUs and NICs, and NVLink on the
/// right.
public final class LinksPicture implements Picture {
  private static final double WIDEST = 860;

  private final PictureStyle style;
  private final Theme theme;
  private final Cluster cluster;
  private final PcieTree tree;
  private final @Nullable Cursor cursor;
  private final List<String> caption;
  private final Box window;
  private final double rowHeight;
  private final double top;
  private final double left;
  private final double columnWidth;
  private final Box ends;
  private final double right;

  /// The `cursor`'s row counts the GPUs and NICs from the top.
  public LinksPicture(PictureStyle style, Cluster cluster, @Nullable Cursor cursor) {
    this.style = style;
    this.cluster = cluster;
    this.cursor = cursor;
    theme = style.theme();
    tree = new PcieTree(cluster.topology());
    caption = TextStyle.SMALL.wrap(caption(), style.room());
    double head = 8 + caption.size() * PictureStyle.LINE;
    window = new Box(0, head, style.width(), Math.max(20, style.height() - head - Legend.HEIGHT));
    int rows = tree.ends().size();
    rowHeight = Math.floor(Math.clamp(window.height() / rows, 17, 44));
    top = Math.max(0, Math.floor((window.height() - rows * rowHeight) / 2));
    double width = Math.min(WIDEST, style.room());
    left = Math.rint((style.width() - width) / 2);
    right = left + width;
    double labels =
        tree.ends().stream()
            .mapToDouble(part -> TextStyle.SMALL.width(part.label()))
            .max()
            .orElse(0);
    double endWidth = Math.min(Math.max(labels + 20, width * 0.14), width * 0.3);
    ends = new Box(right - endWidth - (tree.nvlinks.isEmpty() ? 0 : width * 0.3), 0, endWidth, 0);
    columnWidth =
        (ends.x() - left)
            / (1
                + tree.parts.stream()
                    .filter(part -> !isPort(part))
                    .mapToInt(PcieTree.DeviceGroup::depth)
                    .max()
                    .orElse(0));
  }

  @Override
  public Sheet sheet() {
    return new Sheet(window, window.width(), tree.ends().size() * rowHeight, 1, 1);
  }

  @Override
  public @Nullable Box interest() {
    return cursor == null ? null : box(tree.ends().get(cursor.row()));
  }

  @Override
  public Target neighbour(int dx, int dy) {
    return cursor == null ? new Cursor(0, 0) : cursor.moved(0, dx + dy, tree.ends().size(), 1);
  }

  @Override
  public void paint(Painter painter, Viewport viewport) {
    style.note(painter, caption, 4);
    painter.clipped(
        window,
        () -> {
          tree.parts.forEach(part -> paintPcie(painter, viewport, part));
          paintNvlinks(painter, viewport);
          tree.parts.forEach(part -> paintPart(painter, viewport, part));
        });
    Legend legend = style.legend(painter);
    if (cursor != null) {
      legend.note(String.join("; ", describe(tree.ends().get(cursor.row()))));
    }
    legend.key("PCIe", box -> stroke(painter, box, Pen.solid(theme.muted, 1)));
    if (!tree.nvlinks.isEmpty()) {
      boolean varied = tree.nvlinks.stream().map(Topology.Link::nvlinks).distinct().count() > 1;
      legend.key(
          varied ? "NVLink, thicker for more links" : "NVLink",
          box -> stroke(painter, box, Pen.solid(theme.hue(3), 3)));
    }
  }

  private String caption() {
    boolean typical = cluster.imported() == null;
    return (typical
            ? "Typical wiring for " + PictureStyle.name(cluster)
            : "As read from " + cluster.name())
        + ": "
        + Words.count(cluster.gpus(), "GPU")
        + ", "
        + Words.count(cluster.nics(), "NIC")
        + (typical || cluster.topology().nicGbs() > 0
            ? " of " + (typical ? "" : "up to ") + Math.round(cluster.nicGbs()) + " Gb/s"
            : "")
        + (tree.nvlinks.isEmpty()
            ? typical ? "" : ". The file shows no NVLink"
            : ", NVLink at " + Math.round(cluster.linkGBs()) + " GB/s per GPU")
        + (cluster.clique() == 0 ? "" : " in cliques of " + cluster.clique())
        + ".";
  }

  private static boolean isPort(PcieTree.DeviceGroup part) {
    return part.kind() == Topology.Kind.GPU || part.kind() == Topology.Kind.NIC;
  }

  private Box box(PcieTree.DeviceGroup part) {
    double height = Math.min(28, rowHeight - 2);
    double y = top + (part.row() + 0.5) * rowHeight - height / 2;
    return isPort(part)
        ? new Box(ends.x(), y, ends.width(), height)
        : new Box(
            left + part.depth() * columnWidth,
            y,
            Math.max(4, Math.min(76, columnWidth - 14)),
            height);
  }

  private boolean isChosen(int device) {
    return cursor != null && tree.ends().get(cursor.row()).device() == device;
  }

  private void paintPcie(Painter painter, Viewport viewport, PcieTree.DeviceGroup parent) {
    Box from = viewport.shown(box(parent)).snapped();
    double bus = Math.floor((from.right() + from.x() + columnWidth) / 2) + 0.5;
    double y = Math.floor(from.centreY()) + 0.5;
    for (PcieTree.DeviceGroup child : parent.children()) {
      Box to = viewport.shown(box(child)).snapped();
      double end = Math.floor(to.centreY()) + 0.5;
      painter.line(Pen.solid(theme.muted, 1), from.right(), y, bus, y, bus, end, to.x(), end);
    }
  }

  private void paintNvlinks(Painter painter, Viewport viewport) {
    int most = tree.nvlinks.stream().mapToInt(Topology.Link::nvlinks).max().orElse(1);
    double switchX = Math.rint(Math.max(ends.right() + 8, right - 64));
    DoubleSummaryStatistics switched = new DoubleSummaryStatistics();
    boolean choosing =
        tree.nvlinks.stream().anyMatch(link -> isChosen(link.from()) || isChosen(link.to()));
    for (Topology.Link link : tree.nvlinks) {
      PcieTree.DeviceGroup from = tree.part(link.from());
      PcieTree.DeviceGroup to = tree.part(link.to());
      if (from == null) {
        continue;
      }
      boolean faint = choosing && !isChosen(link.from()) && !isChosen(link.to());
      Pen pen =
          Pen.solid(
              theme.tint(theme.hue(3), faint ? 0.3 : 1),
              3.0 * Math.max(1, link.nvlinks()) / Math.max(1, most));
      double y = viewport.y(box(from).centreY());
      if (to != null) {
        paintArc(painter, pen, y, viewport.y(box(to).centreY()));
        continue;
      }
      switched.accept(y);
      painter.line(pen, ends.right(), y, switchX, y);
      // A data sheet gives the rate, and not the number of links.
      if (cluster.imported() != null && switchX - ends.right() >= 36) {
        double x = (ends.right() + switchX) / 2;
        painter.fill(Box.around(x, y, 28, 8), 0, theme.background);
        painter.text("×" + link.nvlinks(), x, y, TextStyle.SMALL, theme.muted, Align.CENTRE);
      }
    }
    if (switched.getCount() > 0) {
      Box box =
          new Box(
                  switchX,
                  switched.getMin() - 7,
                  right - switchX,
                  switched.getMax() - switched.getMin() + 14)
              .snapped();
      painter.panel(box, 5, theme.tint(theme.hue(3), 0.2), Pen.solid(theme.hue(3), 1));
      painter.text(
          TextStyle.SMALL.fit("NVSwitch", box.width() - 4),
          box.centreX(),
          box.centreY(),
          TextStyle.SMALL,
          theme.text,
          Align.CENTRE);
    }
  }

  /// The further apart two GPUs are, the wider the arc, so that no two coincide.
  private void paintArc(Painter painter, Pen pen, double from, double to) {
    double reach =
        (right - ends.right())
            * (0.12 + 0.88 * Math.abs(to - from) / (tree.ends().size() * rowHeight));
    int steps = 32;
    double[] points = new double[2 * (steps + 1)];
    for (int step = 0; step <= steps; step++) {
      double angle = Math.PI * step / steps;
      points[2 * step] = ends.right() + reach * Math.sin(angle);
      points[2 * step + 1] = from + (to - from) * (1 - Math.cos(angle)) / 2;
    }
    painter.line(pen, points);
  }

  private void paintPart(Painter painter, Viewport viewport, PcieTree.DeviceGroup part) {
    Box box = viewport.shown(box(part)).snapped();
    if (box.bottom() < window.y() || box.y() > window.bottom()) {
      return;
    }
    int colour =
        switch (part.kind()) {
          case GPU -> theme.hue(0);
          case NIC -> theme.hue(2);
          case CPU -> theme.hue(1);
          case PCIE_SWITCH, NVSWITCH -> theme.hue(6);
        };
    painter.panel(
        box,
        part.kind() == Topology.Kind.NIC ? box.height() / 2 : 3,
        theme.tint(colour, 0.26),
        isChosen(part.device()) ? Pen.solid(theme.text, 2) : Pen.solid(theme.tint(colour, 0.7), 1));
    painter.text(
        TextStyle.SMALL.fit(part.label(), box.width() - 4),
        box.centreX(),
        box.centreY(),
        TextStyle.SMALL,
        theme.text,
        Align.CENTRE);
    painter.spot(
        box,
        (_, _) -> new Spot(String.join("\n", describe(part)), new Cursor((int) part.row(), 0)));
  }

  private List<String> describe(PcieTree.DeviceGroup part) {
    List<String> path = tree.pathFrom(part);
    List<String> lines = new ArrayList<>();
    lines.add(
        Words.some(part.names(), 4, "NIC")
            + (path.isEmpty() ? "" : " on " + String.join(", ", path)));
    List<String> peers =
        tree.nvlinks.stream()
            .filter(link -> link.from() == part.device() || link.to() == part.device())
            .map(
                link ->
                    tree.name(link.from() == part.device() ? link.to() : link.from())
                        + (cluster.imported() == null ? "" : " ×" + link.nvlinks()))
            .toList();
    if (!peers.isEmpty()) {
      lines.add("NVLink to " + String.join(", ", peers));
    }
    return lines;
  }

  private static void stroke(Painter painter, Box box, Pen pen) {
    painter.line(pen, box.x(), box.centreY(), box.right(), box.centreY());
  }
}
