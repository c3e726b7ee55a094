package dev.gridlock.app.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class ExcerptTest {
  private static Excerpt read(String text, int first, int count) throws IOException {
    return Excerpt.read(new ByteArrayInputStream(text.getBytes(UTF_8)), first, count);
  }

  @Property(tries = 30, seed = "1")
  void anyRangeOfLinesIsFound(@ForAll @IntRange(min = 1, max = 100_010) int first)
      throws IOException {
    List<String> lines =
        IntStream.rangeClosed(1, 100_000).mapToObj(line -> "line " + line).toList();
    Excerpt excerpt = read(String.join("\n", lines), first, 5);
    assertThat(excerpt.lines()).isEqualTo(lines.stream().skip(first - 1L).limit(5).toList());
    assertThat(excerpt.more()).isEqualTo(first + 5 <= lines.size());
  }

  @Test
  void coloursAndCarriageReturnsAreDroppedAndLongLinesCut() throws IOException {
    Excerpt excerpt = read("\u001b[31mrot\u001b[0m é\r\n" + "x".repeat(1 << 20) + "\nlast", 1, 9);
    assertThat(excerpt.lines().getFirst()).isEqualTo("rot é");
    assertThat(excerpt.lines().get(1)).hasSizeLessThan(3000).endsWith("…");
    assertThat(excerpt.last()).isEqualTo(3);
  }
}
