package dev.gridlock.views.picture;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gridlock.views.Samples;
import dev.gridlock.views.paint.Box;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WaitLayoutTest {
  /// Every rank waits, on a line of its own, for one or two others.
  private static String randomWaits(Random random) {
    int ranks = 5 + random.nextInt(4);
    StringBuilder text = new StringBuilder("layout(grid=\"" + ranks + "x1\")\n");
    for (int rank = 0; rank < ranks; rank++) {
      int self = rank;
      String requests =
          random
              .ints(1 + random.nextInt(2), 1, ranks)
              .distinct()
              .mapToObj(step -> "world.irecv(" + (self + step) % ranks + ")")
              .collect(joining(", "));
      text.append("if rank == %d:\n    wait([%s])\n".formatted(rank, requests));
    }
    return text.toString();
  }

  @Test
  void noEdgePassesBehindAVertexAndNoArrowheadsCollide() {
    Random random = new Random(1);
    for (int round = 0; round < 60; round++) {
      String text = randomWaits(random);
      WaitLayout layout = new WaitLayout(FoldedWaits.at(Samples.script(text).end()));
      List<Box> boxes =
          IntStream.range(0, layout.graph().vertices().size()).mapToObj(layout::vertex).toList();
      for (WaitLayout.Route route : layout.routes()) {
        WaitLayout.Point tip = route.points().getLast();
        assertThat(route.points())
            .as(text)
            .noneMatch(point -> boxes.stream().anyMatch(box -> box.contains(point.x(), point.y())));
        assertThat(
                layout.routes().stream()
                    .filter(other -> !other.equals(route))
                    .map(other -> other.points().getLast()))
            .as(text)
            .noneMatch(
                other -> Math.hypot(tip.x() - other.x(), tip.y() - other.y()) < WaitLayout.HEAD);
      }
    }
  }
}
