package dev.gridlock.diagnostics.host;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gridlock.diagnostics.Diagnosis;
import dev.gridlock.simulator.InputException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DescriptionsTest {
  @TempDir Path folder;

  private static String stored() throws IOException {
    try (InputStream in = DescriptionsTest.class.getResourceAsStream("version-1.json")) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  private List<Host> read(String text) throws IOException {
    Files.writeString(folder.resolve("a.json"), text);
    return Descriptions.read(List.of(folder)).hosts();
  }

  @Test
  void version1StillOpens() throws IOException {
    Host host = HostFile.read("old.json", stored());
    assertThat(host.gpus().models()).hasSize(8);
    assertThat(host.nccl().release()).hasToString("2.28.9");
    assertThat(host.nics().get(2)).hasToString("ibp24s0:10.20.0.14");
    assertThat(host.rdma().ports()).hasSize(9);
    assertThat(host.memory().memlock()).isEqualTo(8 << 20);
    assertThat(host.settings().get("NCCL_IB_HCA").origin()).hasToString("/etc/nccl.conf:1");
    assertThat(stored().lines().toList().get(host.at("NCCL_IB_HCA").line() - 1))
        .contains("NCCL_IB_HCA");
  }

  @Test
  void anyValueSurvivesBeingSaved() throws IOException {
    String value = "a\\/b \"c\"\r\n\u00A0\u001B[0m\uFEFF'$(x)";
    Host host = HostFile.read("", stored()).named("../odd name").with(Map.of("NCCL_X", value));
    assertThat(Descriptions.save(host, folder.resolve("new/dir")))
        .hasParent(folder.resolve("new/dir"));
    Host back = Descriptions.read(List.of(folder)).hosts().getFirst();
    assertThat(back.value("NCCL_X")).isEqualTo(value);
    assertThat(HostFile.write(back)).isEqualTo(HostFile.write(host));
  }

  @Test
  void aFileFromWindowsOrALaterReleaseReadsAlike() throws IOException {
    String edited =
        "\uFEFF"
            + stored()
                .replace("\"login\"", "\"new\": {\"a\": [1, null]}, \"login\"")
                .replace("\n", "\r\n");
    assertThat(HostFile.write(read(edited).getFirst()))
        .isEqualTo(HostFile.write(read(stored()).getFirst()));
  }

  @Test
  void aDamagedDescriptionIsRefusedWhereverItIsCut() throws IOException {
    String whole = stored().strip();
    for (int length = 0; length < whole.length(); length += 13) {
      Files.writeString(folder.resolve("b.json"), whole);
      String cut = whole.substring(0, length);
      assertThatThrownBy(() -> read(cut))
          .isInstanceOf(InputException.class)
          .hasMessageContaining("a.json");
    }
    assertThatThrownBy(() -> read(whole.replace("\"version\": 1", "\"version\": 2")))
        .hasMessageContaining("upgrade");
    assertThatThrownBy(() -> read(whole.replace("10.0.0.14/24", "gpu7/24")))
        .hasMessageContainingAll("a.json:", "address");
  }

  @Test
  void copiesCountOnceAndOtherFilesAreNamed() throws IOException {
    Files.writeString(folder.resolve("copy.json"), stored());
    Files.writeString(folder.resolve(".a.json.7.tmp"), "{\"format\": \"gridlock-host\"");
    assertThat(read(stored())).hasSize(1);
    assertThat(read(stored().replace("10.0.0.14", "10.0.0.15")))
        .map(Host::name)
        .hasSize(2)
        .doesNotHaveDuplicates();
    Files.writeString(folder.resolve("nccl.env"), "export NCCL_SOCKET_IFNAME='=eno1'\n");
    assertThat(Diagnosis.describesHosts(folder)).isTrue();
    Files.writeString(folder.resolve("job.log"), "NCCL version 2.28.9");
    assertThat(Descriptions.read(List.of(folder)).gaps())
        .singleElement()
        .asString()
        .contains("job.log");
    assertThat(Diagnosis.describesHosts(folder)).isFalse();
  }

  @Test
  void savingReplacesOnlyADescription() throws IOException {
    Host host = HostFile.read("", stored());
    Path other = Files.writeString(folder.resolve("config.json"), "{}");
    assertThatThrownBy(() -> Descriptions.save(host, other)).isInstanceOf(InputException.class);
    assertThat(other).hasContent("{}");
    assertThat(Descriptions.save(host, folder)).isEqualTo(Descriptions.save(host, folder));
  }
}
