package dev.gridlock.simulator.scenario;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gridlock.simulator.Scenarios;
import dev.gridlock.simulator.engine.Exploration;
import dev.gridlock.simulator.engine.Setup;
import dev.gridlock.simulator.layout.Grid;
import dev.gridlock.simulator.layout.Layout;
import dev.gridlock.simulator.layout.Mesh;
import dev.gridlock.simulator.layout.Order;
import dev.gridlock.simulator.layout.Placement;
import dev.gridlock.simulator.report.Report;
import dev.gridlock.simulator.report.Verdict;
import dev.gridlock.simulator.sweep.Alternatives;
import dev.gridlock.simulator.trace.Operation;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/// Checks the sample against cuDecomp's rule, worked out here directly from the layout.
class CudecompSampleTest {
  private static final Scenario SAMPLE = Scenarios.sample("cudecomp");

  private static boolean needsLocal(Layout layout, int rank) {
    return IntStream.range(0, 2)
        .filter(axis -> layout.grid().size(axis) > 1)
        .anyMatch(
            axis ->
                IntStream.range(0, layout.grid().size(axis))
                    .allMatch(
                        at ->
                            layout.domain(layout.mesh().moved(rank, axis, at))
                                == layout.domain(rank)));
  }

  private static Stream<Layout> layouts() {
    return IntStream.rangeClosed(1, 30)
        .boxed()
        .flatMap(ranks -> Grid.planes(ranks).stream())
        .flatMap(grid -> Stream.of(Order.values()).map(order -> new Mesh(grid, order)))
        .flatMap(
            mesh ->
                Stream.of(
                    new Layout(mesh, 3, Placement.BLOCK, 0),
                    new Layout(mesh, 4, Placement.BLOCK, 0),
                    new Layout(mesh, 4, Placement.BLOCK, 8),
                    new Layout(mesh, 6, Placement.ROUND_ROBIN, 0)));
  }

  @Test
  void theFirstVersionHangsExactlyWhereADomainIsDivided() {
    layouts()
        .forEach(
            layout -> {
              int[] entering =
                  IntStream.range(0, layout.ranks())
                      .filter(rank -> needsLocal(layout, rank))
                      .filter(
                          rank ->
                              IntStream.range(0, layout.ranks())
                                  .anyMatch(
                                      mate ->
                                          layout.domain(mate) == layout.domain(rank)
                                              && !needsLocal(layout, mate)))
                      .toArray();
              Report report = Scenarios.report(Scenarios.setup(SAMPLE, layout));
              assertThat(report.verdict())
                  .as("%s", layout)
                  .isEqualTo(entering.length == 0 ? Verdict.HEALTHY : Verdict.HANG);
              assertThat(
                      report.groups().stream()
                          .filter(group -> group.operation() == Operation.NCCL_INIT)
                          .flatMapToInt(group -> group.ranks().stream())
                          .toArray())
                  .as("%s", layout)
                  .isEqualTo(entering);
            });
  }

  @Test
  void theLastVersionNeverHangs() {
    layouts()
        .forEach(
            layout ->
                assertThat(
                        Exploration.finishes(
                            Scenarios.setup(SAMPLE, layout, "version=fix158", "descriptors=2"),
                            Exploration.BUDGET))
                    .as("%s", layout)
                    .isTrue());
  }

  @Test
  void theTurnedGridIsTheNearestWayOut() {
    List<Setup> ways = Alternatives.near(Setup.of(SAMPLE), 100).setups();
    assertThat(ways.getFirst().layout().grid()).hasToString("3x4");
    assertThat(ways)
        .allMatch(setup -> setup.ranks() == 12 && Exploration.finishes(setup, Exploration.BUDGET));
    assertThat(ways).anyMatch(setup -> "fix158".equals(setup.parameters().get("version")));
  }
}
