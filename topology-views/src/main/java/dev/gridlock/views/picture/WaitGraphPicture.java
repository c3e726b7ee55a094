package dev.gridlock.views.picture;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.report.Verdict;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Origin;
import dev.gridlock.simulator.trace.RankState;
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
import dev.gridlock.views.replay.Mark;
import dev.gridlock.views.replay.Moment;
import dev.gridlock.views.replay.RankPosition;
import dev.gridlock.views.replay.Selection;
import java.util.Arrays;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Who waits for whom. Ranks that stand at the same place share a vertex.
public final class WaitGraphPicture implements Picture {
  private static final double MARGIN = 12;
  private static final double SMALLEST = 0.66;
  private static final double LARGEST = 1.3;

  private final PictureContext context;
  private final Theme theme;
  private final FoldedWaits graph;
  private final WaitLayout layout;
  private final Sheet sheet;
  private final double scale;
  private final double originX;
  private final double originY;

  /// Holds the graph as it was last laid out, for as long as the point in time stays.
  public static final class Cache {
    private @Nullable Moment moment;
    private @Nullable WaitLayout layout;

    private WaitLayout at(Moment now) {
      if (layout == null || !now.equals(moment)) {
        moment = now;
        layout = new WaitLayout(FoldedWaits.at(now));
      }
      return layout;
    }
  }

  private WaitGraphPicture(PictureContext context, WaitLayout layout) {
    this.context = context;
    this.layout = layout;
    theme = context.theme();
    graph = layout.graph();
    Box bounds = layout.bounds().inset(-MARGIN);
    Box window = new Box(0, 0, context.width(), context.height()).snapped();
    double fitting = Math.min(window.width() / bounds.width(), window.height() / bounds.height());
    scale = fitting >= 1 && fitting < 1.15 ? 1 : Math.clamp(fitting, SMALLEST, LARGEST);
    double width = Math.max(window.width(), bounds.width() * scale);
    double height = Math.max(window.height(), bounds.height() * scale);
    originX = Math.rint(width / 2 - bounds.centreX() * scale);
    originY = Math.rint(height / 2 - bounds.centreY() * scale);
    sheet = new Sheet(window, width, height, 2 / scale, 2 / scale);
  }

  public static Picture of(PictureContext context) {
    return of(context, new Cache());
  }

  public static Picture of(PictureContext context, Cache cache) {
    Moment moment = context.moment();
    if (moment.places().stream().anyMatch(place -> place.state() == RankState.BLOCKED)) {
      return new WaitGraphPicture(context, cache.at(moment));
    }
    if (!moment.isEnd()) {
      return context.hint("Nobody is waiting", "At this step every call has all its partners.");
    }
    Verdict verdict = context.playback().report().verdict();
    if (verdict == Verdict.HEALTHY) {
      return context.hint(
          "Nobody is left waiting", "Step back to see who waited for whom on the way.");
    }
    return verdict == Verdict.FAILURE && context.trace().origin() instanceof Origin.Scripted
        ? context.hint(
            "Nobody is left waiting", "This job fails without hanging. Problems says why.")
        : context.hint("No waits are known", "The evidence shows no rank blocked in a call.");
  }

  @Override
  public Sheet sheet() {
    return sheet;
  }

  @Override
  public Box naturalSize() {
    return layout.bounds().inset(-MARGIN - 1);
  }

  @Override
  public @Nullable Box interest() {
    int vertex = selected();
    if (vertex < 0) {
      return null;
    }
    Box box = layout.vertex(vertex);
    return new Box(
        originX + box.x() * scale,
        originY + box.y() * scale,
        box.width() * scale,
        box.height() * scale);
  }

  @Override
  public Target neighbour(int dx, int dy) {
    return selection(
        graph.vertices().get(Math.floorMod(selected() + dx + dy, graph.vertices().size())));
  }

  @Override
  public void paint(Painter painter, Viewport viewport) {
    painter.scaled(
        scale * viewport.zoomX(),
        viewport.x(originX),
        viewport.y(originY),
        () -> {
          if (layout.hasRing() && context.moment().isEnd()) {
            String title = graph.isDispute() ? "they disagree" : "deadlock";
            painter.text(title, 0, 0, TextStyle.TITLE, theme.danger, Align.CENTRE);
          }
          layout.routes().forEach(route -> paintArrow(painter, route));
          layout.routes().forEach(route -> paintLabel(painter, route));
          for (int vertex = 0; vertex < graph.vertices().size(); vertex++) {
            paintVertex(painter, vertex);
          }
        });
  }

  private int selected() {
    return IntStream.range(0, graph.vertices().size())
        .filter(vertex -> graph.vertices().get(vertex).ranks().contains(context.selection().rank()))
        .findFirst()
        .orElse(-1);
  }

  private int colour(WaitLayout.Route route) {
    boolean blamed = graph.vertices().get(route.edge().to()).mark() == Mark.CULPRIT;
    return route.onRing() ? theme.danger : blamed ? theme.warning : theme.tint(theme.muted, 0.8);
  }

  private void paintArrow(Painter painter, WaitLayout.Route route) {
    double[] points =
        route.points().stream()
            .flatMapToDouble(point -> DoubleStream.of(point.x(), point.y()))
            .toArray();
    int tip = points.length - 2;
    int base = tip;
    while (base > 0
        && Math.hypot(points[tip] - points[base], points[tip + 1] - points[base + 1]) < 10) {
      base -= 2;
    }
    double dx = points[tip] - points[base];
    double dy = points[tip + 1] - points[base + 1];
    double half = 5.5 / Math.max(1, Math.hypot(dx, dy));
    painter.line(
        Pen.solid(colour(route), route.onRing() ? 2.2 : 1.5), Arrays.copyOf(points, base + 2));
    painter.polygon(
        colour(route),
        points[tip],
        points[tip + 1],
        points[base] + dy * half,
        points[base + 1] - dx * half,
        points[base] - dy * half,
        points[base + 1] + dx * half);
  }

  private void paintLabel(Painter painter, WaitLayout.Route route) {
    Box box = route.label();
    FoldedWaits.Edge edge = route.edge();
    double room = box.width() - 15;
    painter.fill(box, 8, theme.background);
    String call = TextStyle.STRONG.fit(edge.call(), room);
    painter.text(
        call, box.centreX(), box.centreY() - 7, TextStyle.STRONG, theme.text, Align.CENTRE);
    String detail = TextStyle.SMALL.fit(edge.detail(), room);
    painter.text(
        detail, box.centreX(), box.centreY() + 7, TextStyle.SMALL, theme.muted, Align.CENTRE);
    RankPosition from = graph.vertices().get(edge.from());
    RankPosition to = graph.vertices().get(edge.to());
    String tip =
        Words.capitalised(from.ranks().does("waits", "wait"))
            + " in "
            + edge.call()
            + " "
            + edge.detail()
            + "\nfor "
            + to.ranks().named();
    painter.spot(box, (_, _) -> new Spot(tip, selection(from)));
  }

  private void paintVertex(Painter painter, int vertex) {
    RankPosition place = graph.vertices().get(vertex);
    Box box = layout.vertex(vertex).snapped();
    Mark mark = place.mark();
    boolean plain = mark != Mark.CULPRIT && mark != Mark.VICTIM;
    int fill = plain ? theme.surface : theme.tint(mark.colour(theme), 0.13);
    int edge = plain ? theme.tint(theme.muted, 0.5) : mark.colour(theme);
    painter.panel(box, 10, fill, Pen.solid(edge, mark == Mark.CULPRIT ? 2 : 1));
    if (vertex == selected()) {
      painter.outline(box.inset(-3), 13, Pen.solid(theme.tint(theme.text, 0.55), 1));
    }
    Glyphs.paint(painter, mark, box.x() + 19, box.centreY(), 16, theme);
    double x = box.x() + 36;
    double room = box.width() - 41;
    TextStyle type = new TextStyle(TextStyle.Face.STRONG, 13);
    String ranks = Words.capitalised(Labels.named(place.ranks(), 10));
    painter.text(type.fit(ranks, room), x, box.centreY() - 9, type, theme.text, Align.LEFT);
    int colour = mark == Mark.CULPRIT ? theme.danger : theme.muted;
    painter.text(
        TextStyle.SMALL.fit(caption(vertex), room),
        x,
        box.centreY() + 10,
        TextStyle.SMALL,
        colour,
        Align.LEFT);
    String where = place.site() == null ? "" : "\nat " + Labels.where(place.site());
    String tip = Words.capitalised(place.ranks().named()) + "\n" + place.activity() + where;
    painter.spot(box, (_, _) -> new Spot(tip, selection(place)));
  }

  /// "at fault, line 12", "finished".
  private String caption(int vertex) {
    RankPosition place = graph.vertices().get(vertex);
    if (graph.isOverflow(vertex)) {
      return "at other places";
    }
    boolean waits = graph.edges().stream().anyMatch(edge -> edge.from() == vertex);
    if (!waits && graph.waitsForItself(vertex)) {
      return "wait for each other";
    }
    boolean inCall = place.call() != Calls.NONE && !waits;
    String doing =
        inCall
            ? context.trace().calls().operation(place.call()).toString()
            : Words.label(place.state());
    String lead = place.mark() != Mark.CULPRIT ? doing : waits ? "at fault" : "at fault, " + doing;
    int line = place.site() == null ? 0 : place.site().location().line();
    String whole = lead + ", line " + line;
    return line == 0 || TextStyle.SMALL.width(whole) > WaitLayout.WIDTH - 41 ? lead : whole;
  }

  private Selection selection(RankPosition place) {
    Selection first = context.moment().select(place.ranks().get(0));
    return new Selection(place.ranks(), first.communicator(), first.call());
  }
}
