package dev.gridlock.app.workbench;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HostsJourneyTest {
  @Test
  void hostsStandSideBySideWithTheirDifferencesMarked(@TempDir Path settings) {
    try (Session session = new Session(settings)) {
      session.command("sample dgx-infiniband-broken");
      assertThat(session.verdict()).isEqualTo("FAILURE");
      assertThat(session.text(".hosts")).contains("dgx01 dgx02 dgx03 dgx04", "Driver");
      assertThat(session.text(".host-cell.fault")).startsWith("none");
      assertThat(session.text("#problems")).contains("matches no usable interface");
      session.click(".banner .cited-place");
      assertThat(session.text(".host-name:cited")).isEqualTo("dgx03");
      session.click("#only-marked");
      assertThat(session.text(".hosts")).contains("memlock", "NCCL_PROTO").doesNotContain("Driver");
      session.open(Session.SAMPLES.resolve("hosts/roce-repaired"));
      assertThat(session.verdict()).isEqualTo("HEALTHY");
      assertThat(session.text(".hosts")).contains("The hosts are alike.");
      session.open(Session.SAMPLES.resolve("cudecomp.grid"));
      assertThat(session.verdict()).isEqualTo("HANG");
      assertThat(session.shows("#hosts")).isFalse();
    }
  }
}
