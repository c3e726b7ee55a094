package dev.gridlock.views.whatif;

import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.cluster.Cluster;
import dev.gridlock.simulator.engine.Setup;
import dev.gridlock.simulator.layout.Grid;
import dev.gridlock.simulator.layout.Layout;
import dev.gridlock.simulator.layout.Mesh;
import dev.gridlock.simulator.scenario.ScenarioException;
import dev.gridlock.simulator.sweep.Candidate;
import dev.gridlock.simulator.sweep.Outcome;
import dev.gridlock.simulator.sweep.Sweep;
import dev.gridlock.simulator.traffic.TimeModel;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// A table of layouts for one scenario, which one thread fills in while another reads it.
public final class SweepGrid {
  public static final int MOST_GRIDS = 5000;

  /// What changes from column to column.
  public enum ColumnAxis {
    GPUS_PER_NODE,
    NODES,
    /// There is one column.
    NOTHING
  }

  /// What the rows are sorted by, on the nodes at hand.
  public enum RowOrder {
    /// By shape, or by time for meshes, which have no natural order.
    GRID,
    TIME,
    /// The bytes between nodes.
    TRAFFIC
  }

  /// Which rows are shown, and how.
  ///
  /// @param text a part of their name
  /// @param finishing whether only those that finish on the nodes at hand are
  public record RowChoice(RowOrder order, String text, boolean finishing) {
    static final RowChoice ALL = new RowChoice(RowOrder.GRID, "", false);
  }

  /// The size of a job and of its nodes.
  record Column(int ranks, int gpus) {
    int nodes() {
      return Math.ceilDiv(ranks, gpus);
    }
  }

  /// Grids that differ in their first axis at most.
  record Row(String name, Map<Column, Layout> layouts) {}

  private final Setup setup;
  private final TimeModel model;
  private final ColumnAxis across;
  private final List<Column> columns;
  private final Map<Layout, Outcome> outcomes = new ConcurrentHashMap<>();
  private final Map<Layout, String> refusals = new ConcurrentHashMap<>();
  private final int size;
  private volatile List<Row> rows;
  private volatile RowChoice choice = RowChoice.ALL;

  /// Chooses the layouts around that of `setup`, and simulates none yet.
  public SweepGrid(Setup setup, Cluster cluster, ColumnAxis across) {
    this.setup = setup;
    this.across = across;
    model = TimeModel.of(cluster);
    Layout usual = setup.layout();
    int clique = isGeneric() ? usual.clique() : cluster.clique();
    columns =
        candidates(usual)
            .filter(
                it ->
                    it.gpus() == gpusAtHand(usual)
                        || clique % it.gpus() == 0
                        || it.gpus() % clique == 0)
            .distinct()
            .toList();
    Map<String, Row> byName = new LinkedHashMap<>();
    for (Column column : columns) {
      for (Grid grid : grids(usual.grid(), column.ranks())) {
        Mesh mesh = new Mesh(grid, usual.mesh().order());
        byName
            .computeIfAbsent(name(grid), name -> new Row(name, new LinkedHashMap<>()))
            .layouts()
            .put(column, new Layout(mesh, column.gpus(), usual.placement(), clique));
      }
    }
    rows = byName.values().stream().sorted(Comparator.comparingInt(this::place)).toList();
    size = rows.stream().mapToInt(row -> row.layouts().size()).sum();
  }

  /// Simulates what is still open, the column that matters most first. An interrupt stops it, and
  /// another call goes on from there.
  ///
  /// @param progress told how many layouts are done
  public void run(IntConsumer progress) {
    Column home = home(setup.layout());
    List<Layout> open =
        columns.stream()
            .sorted(Comparator.comparing(column -> !column.equals(home)))
            .flatMap(this::layouts)
            .filter(layout -> outcome(layout) == null && refusal(layout) == null)
            .toList();
    int batch = 2 * Runtime.getRuntime().availableProcessors();
    for (int from = 0; from < open.size(); from += batch) {
      progress.accept(done());
      simulate(open.subList(from, Math.min(open.size(), from + batch)));
    }
    if (isRanked()) {
      rows =
          rows.stream()
              .sorted(
                  Comparator.<Row, @Nullable Outcome>comparing(
                      row -> outcome(row.layouts().get(home)),
                      Comparator.nullsLast(Outcome.BEST_FIRST)))
              .toList();
    }
  }

  public int size() {
    return size;
  }

  public int done() {
    return outcomes.size() + refusals.size();
  }

  /// The cell with this grid on nodes of this size.
  public @Nullable Cursor find(Layout layout) {
    Column column = new Column(layout.ranks(), layout.gpusPerNode());
    List<Row> shown = rows();
    for (int row = 0; row < shown.size(); row++) {
      Layout there = shown.get(row).layouts().get(column);
      if (there != null && there.grid().equals(layout.grid())) {
        return new Cursor(row, columns.indexOf(column));
      }
    }
    return null;
  }

  /// Null where no grid of the row has the column's ranks.
  public @Nullable Layout at(Cursor cell) {
    List<Row> shown = rows();
    return cell.row() < shown.size()
        ? shown.get(cell.row()).layouts().get(columns.get(cell.column()))
        : null;
  }

  /// The best layout on the nodes at hand, other than `layout`.
  public Optional<Layout> bestBeside(Layout layout) {
    return ranking(home(layout)).stream()
        .map(Outcome::layout)
        .filter(
            other ->
                !other.grid().equals(layout.grid()) || other.gpusPerNode() != layout.gpusPerNode())
        .findFirst();
  }

  /// Whether the best rows come first. Meshes have no natural order, and are many.
  boolean isRanked() {
    return setup.layout().grid().axes().size() > 2;
  }

  TimeModel model() {
    return model;
  }

  ColumnAxis across() {
    return across;
  }

  public void show(RowChoice chosen) {
    choice = chosen;
  }

  /// Whether some row has the layout, on show or not.
  public boolean has(Layout layout) {
    return layouts(new Column(layout.ranks(), layout.gpusPerNode()))
        .anyMatch(there -> there.grid().equals(layout.grid()));
  }

  /// Those on show.
  List<Row> rows() {
    RowChoice chosen = choice;
    Column home = home(setup.layout());
    Map<Layout, Outcome> known = Map.copyOf(outcomes);
    Function<Row, Optional<Outcome>> usable =
        row ->
            Optional.ofNullable(row.layouts().get(home)).map(known::get).filter(Outcome::isUsable);
    return rows.stream()
        .filter(
            row ->
                row.name().contains(chosen.text())
                    && (!chosen.finishing() || usable.apply(row).isPresent()))
        .sorted(
            Comparator.comparingDouble(
                row ->
                    chosen.order() == RowOrder.GRID
                        ? 0
                        : usable
                            .apply(row)
                            .map(Outcome::figures)
                            .map(
                                figures ->
                                    chosen.order() == RowOrder.TIME
                                        ? figures.seconds()
                                        : (double) figures.bytesBetweenNodes())
                            .orElse(Double.MAX_VALUE)))
        .toList();
  }

  List<Column> columns() {
    return columns;
  }

  @Nullable Outcome outcome(@Nullable Layout layout) {
    return layout == null ? null : outcomes.get(layout);
  }

  /// Why the scenario cannot run on the layout, if it cannot.
  @Nullable String refusal(Layout layout) {
    return refusals.get(layout);
  }

  /// The column to recommend from: the job's size, on the cluster's nodes if one was chosen.
  Column home(Layout open) {
    int gpus = gpusAtHand(open);
    return Collections.min(
        columns,
        Comparator.<Column>comparingInt(column -> Math.abs(column.gpus() - gpus))
            .thenComparingInt(column -> Math.abs(column.ranks() - open.ranks())));
  }

  boolean isDone(Column column) {
    return layouts(column).allMatch(layout -> outcome(layout) != null || refusal(layout) != null);
  }

  /// The best comes first.
  List<Outcome> ranking(Column column) {
    return layouts(column)
        .flatMap(layout -> Stream.ofNullable(outcomes.get(layout)))
        .sorted(Outcome.BEST_FIRST)
        .toList();
  }

  private Stream<Layout> layouts(Column column) {
    return rows.stream().flatMap(row -> Stream.ofNullable(row.layouts().get(column)));
  }

  /// A scenario may refuse some layouts, which must not cost the others their results.
  private void simulate(List<Layout> layouts) {
    try {
      Sweep.run(layouts.stream().map(setup::on).map(Candidate::of).toList(), model, _ -> {})
          .forEach(outcome -> outcomes.put(outcome.layout(), outcome));
      // Alone, a layout that the scenario rejects gives its reason.
      layouts.stream()
          .filter(layout -> !outcomes.containsKey(layout))
          .forEach(layout -> simulate(List.of(layout)));
    } catch (InputException refusal) {
      if (layouts.size() == 1) {
        refusals.put(
            layouts.getFirst(),
            refusal instanceof ScenarioException mistake
                ? mistake.problem()
                : String.valueOf(refusal.getMessage()));
      } else {
        layouts.forEach(layout -> simulate(List.of(layout)));
      }
    }
  }

  private boolean isGeneric() {
    return model.cluster().equals(Cluster.GENERIC);
  }

  private int gpusAtHand(Layout open) {
    return isGeneric() ? open.gpusPerNode() : model.cluster().gpus();
  }

  private Stream<Column> candidates(Layout usual) {
    int gpus = gpusAtHand(usual);
    int ranks = usual.ranks();
    long nodes = Math.ceilDiv(ranks, gpus);
    return switch (across) {
      case NOTHING -> Stream.of(new Column(ranks, gpus));
      case GPUS_PER_NODE ->
          IntStream.of(1, 2, 4, 8, usual.gpusPerNode(), gpus)
              .filter(count -> isGeneric() || count <= gpus)
              .sorted()
              .mapToObj(count -> new Column(ranks, count));
      case NODES ->
          LongStream.of((nodes + 3) / 4, (nodes + 1) / 2, nodes, 2 * nodes, 4 * nodes)
              .map(count -> count == nodes ? ranks : count * gpus)
              .filter(count -> count <= Grid.MAX_RANKS)
              .mapToObj(count -> new Column((int) count, gpus));
    };
  }

  private static List<Grid> grids(Grid like, int ranks) {
    if (like.shapes(ranks) > MOST_GRIDS) {
      throw new InputException(
          Words.count(ranks, "rank")
              + " make more than "
              + Words.count(MOST_GRIDS, "grid")
              + " with these axes; name those that interest you to `gridlock sweep --grid`");
    }
    return like.reshaped(ranks);
  }

  /// Across node counts, the first axis takes the ranks that the others leave: `Nx3`.
  private String name(Grid grid) {
    return across == ColumnAxis.NODES
        ? grid.toString().replaceFirst(grid.isPlane() ? "^\\d+" : "(?<==)\\d+", "N")
        : grid.toString();
  }

  private int place(Row row) {
    Grid grid = row.layouts().values().iterator().next().grid();
    return across == ColumnAxis.NODES ? grid.ranks() / grid.size(0) : grid.size(0);
  }
}
