package dev.gridlock.views.picture;

import static java.util.Objects.requireNonNull;

import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.RankState;
import dev.gridlock.views.replay.Mark;
import dev.gridlock.views.replay.Moment;
import dev.gridlock.views.replay.RankPosition;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jgrapht.Graph;
import org.jgrapht.GraphPath;
import org.jgrapht.alg.shortestpath.BFSShortestPath;
import org.jgrapht.graph.DefaultDirectedGraph;

/// The waits of a moment as a graph small enough to draw: a vertex for each place.
final class FoldedWaits {
  private static final int MOST_VERTICES = 10;
  private static final int LONGEST_RING = 4;

  /// Ranks at `from` are in a call that ranks at `to` have not joined, or make differently.
  record Edge(int from, int to, String call, String detail, boolean dispute) {}

  private final Moment moment;
  private final List<WaitLink> links;
  private final List<RankPosition> vertices;
  private final boolean overflows;
  private final int[] vertexOfRank;
  private final Graph<Integer, Edge> graph = new DefaultDirectedGraph<>(null, null, false);
  private final BitSet waitForThemselves = new BitSet();

  /// By vertex: a bit for each vertex that it is known to wait for.
  private final int[] awaited = new int[MOST_VERTICES];

  private final List<Integer> cycle;

  private FoldedWaits(Moment moment, List<WaitLink> links, List<RankPosition> places) {
    this.moment = moment;
    this.links = links;
    overflows = places.size() > MOST_VERTICES;
    vertices = overflows ? fewer(places) : places;
    vertexOfRank = new int[moment.playback().ranks()];
    for (int vertex = 0; vertex < vertices.size(); vertex++) {
      graph.addVertex(vertex);
      RankList ranks = vertices.get(vertex).ranks();
      for (int position = 0; position < ranks.size(); position++) {
        vertexOfRank[ranks.get(position)] = vertex;
      }
    }
    links.forEach(this::fold);
    cycle = findCycle();
  }

  /// Where the only cycle hides inside one place, as in a ring of sends, some of its ranks get
  /// vertices of their own to show it.
  static FoldedWaits at(Moment moment) {
    List<WaitLink> links = WaitLink.all(moment);
    FoldedWaits folded = new FoldedWaits(moment, links, moment.places());
    int vertex = folded.waitForThemselves.nextSetBit(0);
    return !folded.cycle.isEmpty() || vertex < 0 || folded.isOverflow(vertex) || !moment.isEnd()
        ? folded
        : folded.unfolding(vertex);
  }

  List<RankPosition> vertices() {
    return vertices;
  }

  Set<Edge> edges() {
    return graph.edgeSet();
  }

  /// The vertices of a shortest cycle, through a culprit if there is one, or none.
  List<Integer> cycle() {
    return cycle;
  }

  boolean isDispute() {
    return cycle.size() > 1 && graph.getEdge(cycle.get(0), cycle.get(1)).dispute();
  }

  boolean waitsForItself(int vertex) {
    return waitForThemselves.get(vertex);
  }

  /// Whether the vertex stands for all the places that got none of their own.
  boolean isOverflow(int vertex) {
    return overflows && vertex == MOST_VERTICES - 1;
  }

  /// Keeps the places that bear blame, then the largest, and lumps the rest together.
  private List<RankPosition> fewer(List<RankPosition> places) {
    List<RankPosition> sorted =
        places.stream()
            .sorted(
                Comparator.comparing(RankPosition::mark)
                    .thenComparingInt(place -> -place.ranks().size()))
            .toList();

    RankPosition others =
        new RankPosition(
            RankPosition.ranksOf(sorted.subList(MOST_VERTICES - 1, sorted.size())),
            Mark.UNKNOWN,
            RankState.UNKNOWN,
            Calls.NONE,
            "at other places",
            null);
    return Stream.concat(sorted.stream().limit(MOST_VERTICES - 1), Stream.of(others)).toList();
  }

  private void fold(WaitLink link) {
    int targets = verticesOf(link.to());
    for (int sources = verticesOf(link.from()); sources != 0; sources &= sources - 1) {
      int from = Integer.numberOfTrailingZeros(sources);
      for (int fresh = targets & ~awaited[from]; fresh != 0; fresh &= fresh - 1) {
        int to = Integer.numberOfTrailingZeros(fresh);
        if (from == to) {
          waitForThemselves.set(from);
        } else if (!isOverflow(from)) {
          graph.addEdge(from, to, edge(from, to, link));
        }
      }
      awaited[from] |= targets;
    }
  }

  private Edge edge(int from, int to, WaitLink link) {
    Calls calls = moment.trace().calls();
    String detail =
        link.dispute().isEmpty()
            ? "on " + moment.trace().communicatorOf(link.call()).name()
            : link.dispute();
    return new Edge(
        from, to, calls.operation(link.call()).toString(), detail, !link.dispute().isEmpty());
  }

  /// A bit for each.
  private int verticesOf(RankList ranks) {
    int found = 0;
    for (int position = 0; position < ranks.size(); position++) {
      found |= 1 << vertexOfRank[ranks.get(position)];
    }
    return found;
  }

  private List<Integer> findCycle() {
    return graph.edgeSet().stream()
        .map(edge -> BFSShortestPath.findPathBetween(graph, edge.to(), edge.from()))
        .filter(Objects::nonNull)
        .map(GraphPath::getVertexList)
        .min(
            Comparator.comparing(
                    (List<Integer> ring) ->
                        ring.stream()
                            .noneMatch(vertex -> vertices.get(vertex).mark() == Mark.CULPRIT))
                .thenComparingInt(List::size))
        .orElse(List.of());
  }

  private FoldedWaits unfolding(int vertex) {
    RankList all = vertices.get(vertex).ranks();
    Map<Integer, Integer> next = new HashMap<>();
    for (WaitLink link : links) {
      link.to().stream()
          .filter(all::contains)
          .findFirst()
          .ifPresent(
              awaited -> link.from().stream().forEach(rank -> next.putIfAbsent(rank, awaited)));
    }
    BitSet seen = new BitSet();
    int start = all.get(0);
    while (next.containsKey(start) && !seen.get(start)) {
      seen.set(start);
      start = next.get(start);
    }
    if (!seen.get(start)) {
      return this;
    }
    IntList ring = new IntArrayList(new int[] {start});
    for (int rank = requireNonNull(next.get(start));
        rank != start && ring.size() <= LONGEST_RING;
        rank = requireNonNull(next.get(rank))) {
      ring.add(rank);
    }
    IntList singles = ring.size() <= LONGEST_RING ? ring : ring.subList(0, LONGEST_RING - 1);
    List<RankPosition> places = new ArrayList<>();
    singles.intStream().forEach(rank -> places.add(moment.place(RankList.of(rank))));
    int[] rest = all.stream().filter(rank -> !singles.contains(rank)).toArray();
    if (rest.length > 0) {
      places.add(moment.place(RankList.of(rest)));
    }
    IntStream.range(0, vertices.size())
        .filter(other -> other != vertex)
        .mapToObj(vertices::get)
        .forEach(places::add);
    return new FoldedWaits(moment, links, places);
  }
}
