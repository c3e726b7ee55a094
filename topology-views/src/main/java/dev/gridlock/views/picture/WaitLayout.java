package dev.gridlock.views.picture;

import static java.util.Objects.requireNonNull;

import dev.gridlock.views.paint.Box;
import dev.gridlock.views.paint.TextStyle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Objects;
import java.util.function.DoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// Places a folded wait-for graph: its cycle on a ring, and whoever waits from outside in columns
/// beside it. The origin is the ring's centre.
final class WaitLayout {
  static final double WIDTH = 164;
  static final double HEIGHT = 54;
  private static final double WINDING = HEIGHT / 2 + 38;
  private static final double ROW = HEIGHT + 26;
  private static final int SAMPLES = 64;
  private static final double[] BOWS = {
    0, 50, -50, 110, -110, 190, -190, 280, -280, 400, -400, 560, -560
  };
  private static final List<Point> AIMS =
      List.of(
          new Point(0, 0),
          new Point(-70, -20),
          new Point(-70, 20),
          new Point(70, -20),
          new Point(70, 20));

  /// The least distance between two arrowheads.
  static final double HEAD = 14;

  /// An edge as points from one vertex's rim to the other's, with the place of its label.
  record Route(FoldedWaits.Edge edge, boolean onRing, List<Point> points, Box label) {}

  record Point(double x, double y) {}

  private final FoldedWaits graph;
  private final Box[] boxes;
  private final List<Route> routes = new ArrayList<>();
  private final List<Integer> ring;
  private final double radiusX;
  private final double radiusY;

  WaitLayout(FoldedWaits graph) {
    this.graph = graph;
    boxes = new Box[graph.vertices().size()];
    ring = turned(graph.cycle());
    radiusX = ring.size() <= 2 ? 142 : 110 + 42 * ring.size();
    radiusY = ring.size() <= 2 ? 74 : 56 + 13 * ring.size();
    List<List<Integer>> sides = placeCore();
    placeWaiters(sides.get(0), -1);
    placeWaiters(sides.get(1), 1);
    placeRest();
    graph.edges().stream()
        .sorted(Comparator.comparing(edge -> !isOnRing(edge)))
        .forEach(edge -> routes.add(isOnRing(edge) ? arc(edge) : curve(edge)));
  }

  FoldedWaits graph() {
    return graph;
  }

  Box vertex(int vertex) {
    return boxes[vertex];
  }

  List<Route> routes() {
    return routes;
  }

  boolean hasRing() {
    return !ring.isEmpty();
  }

  Box bounds() {
    var xs = new DoubleSummaryStatistics();
    var ys = new DoubleSummaryStatistics();
    for (Box box : obstacles()) {
      xs.accept(box.x());
      xs.accept(box.right());
      ys.accept(box.y());
      ys.accept(box.bottom());
    }
    for (Route route : routes) {
      for (Point point : route.points()) {
        xs.accept(point.x());
        ys.accept(point.y());
      }
    }
    return new Box(xs.getMin(), ys.getMin(), xs.getMax() - xs.getMin(), ys.getMax() - ys.getMin());
  }

  /// Starts the cycle, on the left, at the vertex that most others wait for.
  private List<Integer> turned(List<Integer> cycle) {
    List<Integer> turned = new ArrayList<>(cycle);
    cycle.stream()
        .sorted()
        .max(Comparator.comparingLong(v -> graph.edges().stream().filter(e -> e.to() == v).count()))
        .ifPresent(vertex -> Collections.rotate(turned, -cycle.indexOf(vertex)));
    return turned;
  }

  /// Places the ring or, without one, those who are waited for but wait for nobody. Returns those
  /// whose waiters go to the left, and those whose waiters go to the right.
  private List<List<Integer>> placeCore() {
    List<Integer> left = new ArrayList<>();
    List<Integer> right = new ArrayList<>();
    for (int seat = 0; seat < ring.size(); seat++) {
      Point centre = onRing(seat);
      boxes[ring.get(seat)] = Box.around(centre.x(), centre.y(), WIDTH, HEIGHT);
      (centre.x() < 1 ? left : right).add(ring.get(seat));
    }
    if (ring.isEmpty()) {
      for (int vertex = 0; vertex < boxes.length; vertex++) {
        int self = vertex;
        if (graph.edges().stream().noneMatch(edge -> edge.from() == self)
            && graph.edges().stream().anyMatch(edge -> edge.to() == self)) {
          left.add(vertex);
        }
      }
      stack(left, 0);
    }
    return List.of(left, right);
  }

  /// A chain of single waiters winds up and down, two to a column, to save width.
  private void placeWaiters(List<Integer> core, int direction) {
    double x = ring.isEmpty() ? 0 : direction * radiusX;
    double side = 1;
    for (List<Integer> level = waitersOf(core); !level.isEmpty(); level = waitersOf(level)) {
      x += direction * columnWidth(level);
      stack(level, x);
      List<Integer> next = waitersOf(level);
      if (level.size() == 1 && next.size() == 1) {
        boxes[level.getFirst()] = Box.around(x, side * WINDING, WIDTH, HEIGHT);
        boxes[next.getFirst()] = Box.around(x, -side * WINDING, WIDTH, HEIGHT);
        side = -side;
        level = next;
      }
    }
  }

  /// Those that wait for any of these and have no place yet, from the top down.
  private List<Integer> waitersOf(List<Integer> awaited) {
    return awaited.stream()
        .sorted(Comparator.comparingDouble(vertex -> boxes[vertex].y()))
        .flatMap(vertex -> graph.edges().stream().filter(edge -> edge.to() == vertex))
        .map(FoldedWaits.Edge::from)
        .filter(vertex -> boxes[vertex] == null)
        .distinct()
        .toList();
  }

  /// Leaves room for the labels of the edges that start in the column.
  private double columnWidth(List<Integer> column) {
    double labels =
        graph.edges().stream()
            .filter(edge -> column.contains(edge.from()))
            .mapToDouble(WaitLayout::labelWidth)
            .max()
            .orElse(0);
    return WIDTH + Math.max(labels + 44, labels == 0 ? 36 : 120);
  }

  private static double labelWidth(FoldedWaits.Edge edge) {
    return Math.min(
            150,
            Math.max(TextStyle.STRONG.width(edge.call()), TextStyle.SMALL.width(edge.detail())))
        + 16;
  }

  /// Those with no path to the core go to the right of everything, three to a column.
  private void placeRest() {
    List<Integer> rest =
        IntStream.range(0, boxes.length).filter(vertex -> boxes[vertex] == null).boxed().toList();
    double x =
        Arrays.stream(boxes).filter(Objects::nonNull).mapToDouble(Box::centreX).max().orElse(0);
    for (int from = 0; from < rest.size(); from += 3) {
      x += columnWidth(rest);
      stack(rest.subList(from, Math.min(rest.size(), from + 3)), x);
    }
  }

  private void stack(List<Integer> column, double x) {
    for (int row = 0; row < column.size(); row++) {
      boxes[column.get(row)] =
          Box.around(x, (row - (column.size() - 1) / 2.0) * ROW, WIDTH, HEIGHT);
    }
  }

  private Point onRing(double seat) {
    double angle = Math.PI + 2 * Math.PI * seat / ring.size();
    return new Point(radiusX * Math.cos(angle), radiusY * Math.sin(angle));
  }

  private boolean isOnRing(FoldedWaits.Edge edge) {
    int seat = ring.indexOf(edge.from());
    return seat >= 0 && ring.get((seat + 1) % ring.size()) == edge.to();
  }

  private Route arc(FoldedWaits.Edge edge) {
    int seat = ring.indexOf(edge.from());
    return route(edge, true, share -> onRing(seat + share));
  }

  /// The straightest of some curves that keeps clear of what is there already. Where the middle of
  /// a vertex is taken by another arrowhead, the curve aims beside it.
  private Route curve(FoldedWaits.Edge edge) {
    Route best = null;
    long fewest = Long.MAX_VALUE;
    for (int at = 0; at < BOWS.length * AIMS.size() && fewest > 0; at++) {
      Route route = curve(edge, BOWS[at / AIMS.size()], AIMS.get(at % AIMS.size()));
      long collisions = collisions(route);
      if (collisions < fewest) {
        best = route;
        fewest = collisions;
      }
    }
    return requireNonNull(best);
  }

  private Route curve(FoldedWaits.Edge edge, double bow, Point aim) {
    Box from = boxes[edge.from()];
    double dx = boxes[edge.to()].centreX() + aim.x() - from.centreX();
    double dy = boxes[edge.to()].centreY() + aim.y() - from.centreY();
    double length = Math.hypot(dx, dy);
    return route(
        edge,
        false,
        share -> {
          double aside = 2 * share * (1 - share) * bow / length;
          return new Point(
              from.centreX() + share * dx + aside * dy, from.centreY() + share * dy - aside * dx);
        });
  }

  private Route route(FoldedWaits.Edge edge, boolean onRing, DoubleFunction<Point> path) {
    List<Point> points =
        IntStream.rangeClosed(0, SAMPLES)
            .mapToObj(sample -> path.apply((double) sample / SAMPLES))
            .filter(point -> !boxes[edge.from()].inset(-1).contains(point.x(), point.y()))
            .filter(point -> !boxes[edge.to()].inset(-2).contains(point.x(), point.y()))
            .toList();
    // The label slides along its edge to where it covers least.
    Box label =
        DoubleStream.of(0.5, 0.38, 0.62, 0.25, 0.75)
            .limit(onRing ? 1 : 5)
            .mapToObj(share -> points.get((int) (share * points.size())))
            .map(point -> Box.around(point.x(), point.y(), labelWidth(edge), 34))
            .min(Comparator.comparingLong(this::covered))
            .orElseThrow();
    return new Route(edge, onRing, points, label);
  }

  /// An edge behind a vertex seems to end there, which is worse than any untidiness.
  private long collisions(Route route) {
    long collisions = covered(route.label());
    for (Box box : boxes) {
      collisions += crosses(route, box) ? 1000 : 0;
    }
    Point tip = route.points().getLast();
    for (Route other : routes) {
      Point theirs = other.points().getLast();
      collisions += Math.hypot(tip.x() - theirs.x(), tip.y() - theirs.y()) < HEAD ? 100 : 0;
      collisions += crosses(route, other.label()) ? 1 : 0;
    }
    return collisions;
  }

  private long covered(Box label) {
    long boxesCovered =
        obstacles().stream()
            .filter(
                box ->
                    Math.abs(box.centreX() - label.centreX())
                            < (box.width() + label.width()) / 2 + 4
                        && Math.abs(box.centreY() - label.centreY())
                            < (box.height() + label.height()) / 2 + 4)
            .count();
    return 20 * boxesCovered + routes.stream().filter(route -> crosses(route, label)).count();
  }

  private static boolean crosses(Route route, Box box) {
    for (Point point : route.points()) {
      if (box.contains(point.x(), point.y())) {
        return true;
      }
    }
    return false;
  }

  private List<Box> obstacles() {
    return Stream.concat(Arrays.stream(boxes), routes.stream().map(Route::label)).toList();
  }
}
