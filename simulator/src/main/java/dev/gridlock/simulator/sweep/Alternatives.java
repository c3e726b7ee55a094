package dev.gridlock.simulator.sweep;

import dev.gridlock.simulator.engine.Exploration;
import dev.gridlock.simulator.engine.Setup;
import dev.gridlock.simulator.layout.Grid;
import dev.gridlock.simulator.layout.Layout;
import dev.gridlock.simulator.layout.Mesh;
import dev.gridlock.simulator.layout.Order;
import dev.gridlock.simulator.layout.Placement;
import dev.gridlock.simulator.scenario.ScenarioException;
import dev.gridlock.simulator.scenario.code.Parameter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// The nearest setups of the same size on which a scenario that hangs would finish, in every order
/// of messages.
///
/// @param setups other layouts, the nearest first, then other values of one parameter
/// @param exhaustive false if the search stopped early because the job is large
public record Alternatives(List<Setup> setups, boolean exhaustive) {
  private static final int MOST_LAYOUTS = 3;
  private static final int MOST_TRIES = 24;

  /// The search may simulate about this many calls, so that it never dwarfs the answer itself.
  private static final long CALL_BUDGET = 1_000_000;

  /// What each try may spend on other orders of messages.
  private static final long ORDER_BUDGET = Exploration.BUDGET / 16;

  /// `calls` is how many the hanging run made, as a guess at the cost of one try.
  public static Alternatives near(Setup hanging, int calls) {
    long affordable = Math.min(MOST_TRIES, CALL_BUDGET / Math.max(calls, hanging.ranks()));
    List<Setup> found = new ArrayList<>();
    Iterator<Layout> layouts =
        affordable == 0
            ? List.of(hanging.layout()).iterator()
            : layouts(hanging.layout()).iterator();
    int tries = 0;
    for (; layouts.hasNext() && found.size() < MOST_LAYOUTS && tries < affordable; tries++) {
      keepIfFinishing(hanging.on(layouts.next()), found);
    }
    boolean exhaustive = !layouts.hasNext() || !found.isEmpty();
    variations(hanging).limit(affordable).forEach(setup -> keepIfFinishing(setup, found));
    return new Alternatives(List.copyOf(found), exhaustive);
  }

  private static void keepIfFinishing(Setup setup, List<Setup> found) {
    try {
      if (Exploration.finishes(setup, ORDER_BUDGET)) {
        found.add(setup);
      }
    } catch (ScenarioException _) {
      // The scenario does not work on this setup at all, so it is no way out.
    }
  }

  /// The same grid turned or renumbered, then other shapes by how much their axes differ.
  private static List<Layout> layouts(Layout from) {
    Mesh mesh = from.mesh();
    Set<Layout> layouts = new LinkedHashSet<>();
    if (mesh.grid().isPlane()) {
      layouts.add(
          from.with(new Mesh(Grid.of(mesh.grid().size(1), mesh.grid().size(0)), mesh.order())));
    }
    layouts.add(
        from.with(new Mesh(mesh.grid(), mesh.order() == Order.ROW ? Order.COLUMN : Order.ROW)));
    reshaped(mesh.grid())
        .sorted(Comparator.comparingDouble(grid -> distance(grid, mesh.grid())))
        .forEach(grid -> layouts.add(from.with(new Mesh(grid, mesh.order()))));
    layouts.add(
        from.with(from.placement() == Placement.BLOCK ? Placement.ROUND_ROBIN : Placement.BLOCK));
    layouts.remove(from);
    return List.copyOf(layouts);
  }

  /// Every grid in which two axes share their ranks differently.
  private static Stream<Grid> reshaped(Grid grid) {
    List<Grid> grids = new ArrayList<>();
    for (int one = 0; one < grid.axes().size(); one++) {
      for (int other = one + 1; other < grid.axes().size(); other++) {
        for (Grid pair : Grid.planes(grid.size(one) * grid.size(other))) {
          grids.add(grid.resized(one, pair.size(0), other, pair.size(1)));
        }
      }
    }
    return grids.stream();
  }

  private static double distance(Grid one, Grid other) {
    return IntStream.range(0, one.axes().size())
        .mapToDouble(axis -> Math.abs(Math.log((double) one.size(axis) / other.size(axis))))
        .sum();
  }

  /// Each switch flipped, and each other choice of a parameter that lists its choices.
  private static Stream<Setup> variations(Setup from) {
    return from.scenario().parameters().stream()
        .flatMap(
            parameter ->
                (parameter.fallback() instanceof Boolean
                        ? List.<Object>of(true, false)
                        : parameter.choices())
                    .stream().map(value -> from.with(parameter.name(), Parameter.spell(value))))
        .filter(setup -> !setup.parameters().equals(from.parameters()));
  }
}
