package dev.gridlock.runtime.attach;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HostArchiveTest {
  private static final String FILE = "stacks/1/rank3.txt";
  private static final String STACK = "Thread 1 (idle): \"MainThread\"\n    données (train.py:7)\n";
  private static final List<String> GAPS = List.of("One gap.", "Another.");

  @TempDir Path folder;
  private byte[] printed;

  @BeforeEach
  void print() throws Exception {
    Files.createDirectories(folder.resolve("host/stacks/1"));
    Files.writeString(folder.resolve("host").resolve(FILE), STACK);
    StringWriter out = new StringWriter().append("Welcome! Your quota: ");
    HostArchive.print(folder.resolve("host"), GAPS, new PrintWriter(out));
    printed = (out + "logout\n").replace("\n", "\r\n").getBytes(UTF_8);
  }

  @Test
  void itPassesThroughALoginScriptAndASecondCopyOfARankIsRefused() throws Exception {
    Path into = folder.resolve("into");

    assertThat(HostArchive.unpack(printed, into)).contains(GAPS);
    assertThat(into.resolve(FILE)).content(UTF_8).isEqualTo(STACK);
    assertThatThrownBy(() -> HostArchive.unpack(printed, into))
        .hasMessageContaining("two hosts have a rank 3,");
  }

  @Test
  void aDamagedOneNeverGivesOtherContent() throws Exception {
    Random random = new Random(1);
    for (int round = 0; round < 500; round++) {
      byte[] damaged =
          Arrays.copyOf(
              printed, random.nextBoolean() ? printed.length : 1 + random.nextInt(printed.length));
      damaged[random.nextInt(damaged.length)] = (byte) random.nextInt();
      Path into = folder.resolve("into" + round);

      HostArchive.unpack(damaged, into).ifPresent(gaps -> assertThat(gaps).isEqualTo(GAPS));

      if (Files.exists(into.resolve(FILE))) {
        assertThat(into.resolve(FILE)).content(UTF_8).isEqualTo(STACK);
      }
    }
  }
}
