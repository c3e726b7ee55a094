package dev.gridlock.app.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LineSearchTest {
  private static List<Integer> found(String file, String text, LineSearch.Severity severity)
      throws IOException {
    List<Integer> lines = new ArrayList<>();
    new LineSearch(text, severity)
        .scan(new ByteArrayInputStream(file.getBytes(UTF_8)), "log", hit -> lines.add(hit.line()));
    return lines;
  }

  @Test
  void itFindsWhatAPlainScanFindsAcrossBlocks() throws IOException {
    Random random = new Random(1);
    List<String> pieces =
        List.of("NCCL WARN ", "Error", "é", "É", "[x]", "{X}", "\n", "\r\n", "\n", "step 12 ");
    String file =
        Stream.generate(() -> pieces.get(random.nextInt(pieces.size())))
            .limit(150_000)
            .collect(joining());
    List<String> lines = file.lines().toList();
    for (String text : List.of("nccl warn", "[X]", "éerror", "é", "")) {
      for (LineSearch.Severity severity : LineSearch.Severity.values()) {
        LineSearch query = new LineSearch(text, severity);
        assertThat(found(file, text, severity))
            .as(text + severity)
            .isEqualTo(
                IntStream.rangeClosed(1, lines.size())
                    .filter(line -> query.matches(lines.get(line - 1)))
                    .boxed()
                    .toList());
      }
    }
  }

  @Test
  void aLineLongerThanABlockIsFoundOnce() throws IOException {
    String file = "x".repeat((1 << 18) - 3) + "needle" + "y".repeat(1 << 19) + "needle\nno\nNeedle";
    assertThat(found(file, "needle", LineSearch.Severity.ANY)).containsExactly(1, 3);
  }
}
