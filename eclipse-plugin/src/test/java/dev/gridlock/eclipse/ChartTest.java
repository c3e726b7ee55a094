package dev.gridlock.eclipse;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gridlock.eclipse.Answer.Finding;
import dev.gridlock.eclipse.Answer.Group;
import dev.gridlock.eclipse.Answer.Mesh;
import dev.gridlock.eclipse.Answer.Report;
import dev.gridlock.eclipse.Chart.Card;
import dev.gridlock.eclipse.Chart.Cell;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;

class ChartTest {
  private static Chart chart(List<Integer> sizes, String order, int perNode, int culprit) {
    int count = sizes.stream().reduce(1, (a, b) -> a * b);
    List<Integer> ranks = IntStream.range(0, count).boxed().toList();
    return new Chart(
        new Report(
            1,
            "hang",
            List.of(new Finding("", "", "", List.of(culprit % count), List.of(), List.of(), "")),
            List.of(new Group(ranks, "blocked", "", "", "")),
            List.of(),
            List.of(),
            new Mesh(List.of("a", "b", "c").subList(0, sizes.size()), sizes, order),
            ranks.stream().map(node -> "node" + node).toList(),
            ranks.stream().map(rank -> rank / perNode).toList(),
            null));
  }

  private static List<Card> grid(Chart chart) {
    return chart.sections().getFirst().cards();
  }

  @Test
  void ranksLieWhereTheOrderPutsThem() {
    assertThat(grid(chart(List.of(4, 3), "row", 4, 3)).getFirst().cells())
        .contains(new Cell(3, 1, 0, true, 0));
    assertThat(grid(chart(List.of(4, 3), "column", 4, 3)).getFirst().cells())
        .contains(new Cell(3, 3, 0, true, 0));
  }

  @Test
  void aLargeGridIsCutIntoNamedCards() {
    assertThat(grid(chart(List.of(2, 9, 4), "row", 4, 0)))
        .map(Card::title)
        .containsExactly("a 0, b 0-7", "a 0, b 8", "a 1, b 0-7", "a 1, b 8");
  }

  @Property(seed = "1", tries = 60)
  void theCulpritIsAlwaysShownAndNoCellsOverlap(
      @ForAll @Size(min = 1, max = 3) List<@IntRange(min = 1, max = 30) Integer> sizes,
      @ForAll boolean byRow,
      @ForAll @IntRange(min = 1, max = 300) int perNode,
      @ForAll @IntRange(max = 30_000) int culprit) {
    assertThat(chart(sizes, byRow ? "row" : "column", perNode, culprit).sections())
        .hasSize(2)
        .allSatisfy(
            section ->
                assertThat(section.cards())
                    .hasSizeLessThanOrEqualTo(Chart.MOST_CARDS)
                    .anyMatch(card -> card.cells().stream().anyMatch(Cell::culprit))
                    .allSatisfy(
                        card ->
                            assertThat(card.cells())
                                .map(cell -> List.of(cell.row(), cell.column()))
                                .doesNotHaveDuplicates()));
  }
}
