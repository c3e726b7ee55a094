package dev.gridlock.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gridlock.diagnostics.host.Descriptions;
import dev.gridlock.diagnostics.host.Host;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class CheckCommandTest {
  @ParameterizedTest
  @CsvSource({
    "dgx-infiniband-broken, wrong-interface memlock-limit env-mismatch, dgx-infiniband-repaired",
    "roce-broken, rdma-unreachable env-mismatch, roce-repaired",
    "container-broken, wrong-interface shm-too-small, container-repaired",
    "sparks-2.30.3, platform-defect, sparks-2.30.4"
  })
  void eachBrokenSampleFailsAndItsRepairIsClean(String broken, String causes, String repaired) {
    Invocation failed = Invocation.of("check --json samples/hosts/" + broken);
    assertThat(failed.status()).isEqualTo(1);
    assertThat(failed.json().get("verdict").asString()).isEqualTo("failure");
    assertThat(failed.json().get("findings").findValuesAsString("cause"))
        .containsExactly(causes.split(" ", -1));
    Invocation passed = Invocation.of("check samples/hosts/" + repaired);
    assertThat(passed.status()).isZero();
    assertThat(passed.out()).contains("healthy:").doesNotContain("note:", "gap:");
  }

  @Test
  void anExportSaysWhatSettingsCannotDo() {
    Invocation export = Invocation.of("check samples/hosts/sparks-2.30.3 --export");
    assertThat(export.out()).contains("export NCCL_MNNVL_ENABLE=0\n");
    assertThat(export.err()).contains("NCCL_SYMMETRIC");
  }

  @Test
  void anotherVersionCanBeTried() {
    assertThat(Invocation.of("check samples/hosts/sparks-2.30.3 --nccl 2.30.4").status()).isZero();
    assertThat(Invocation.of("check samples/hosts/sparks-2.30.3 --nccl new").status()).isEqualTo(2);
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void thisHostGivesTheSameAnswerOnceSaved(@TempDir Path folder) {
    JsonNode live = Invocation.of("check --json --save", folder).json();
    JsonNode saved = Invocation.of("check --json", folder).json();
    assertThat(live.get("predictions")).hasSize(1).isEqualTo(saved.get("predictions"));
    assertThat(live.get("gaps")).isEqualTo(saved.get("gaps"));
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void theUsersTextStaysTextInAShellAndOnAPage(@TempDir Path folder) throws Exception {
    String value = "<b>it's $(echo x) `y`\n\\z";
    Host spark =
        Descriptions.read(List.of(Invocation.ROOT.resolve("samples/hosts/sparks-2.30.3")))
            .hosts()
            .getFirst();
    Path file =
        Descriptions.save(spark.with(Map.of("NCCL_DEBUG_FILE", value, "NCCL_X;echo", "1")), folder);
    Path page = folder.resolve("page.html");
    String script = Invocation.of("check --export --html", page, file).out();
    Process shell =
        new ProcessBuilder("sh", "-c", script + "printf %s \"$NCCL_MNNVL_ENABLE$NCCL_DEBUG_FILE\"")
            .start();
    assertThat(new String(shell.getInputStream().readAllBytes(), UTF_8)).isEqualTo("0" + value);
    assertThat(page).content().contains("&lt;b&gt;").doesNotContain("<b>");
    assertThat(Invocation.of("check --html", file, file).err())
        .contains("exists and is not a page");
  }

  @Test
  void badInputIsExplained() {
    assertThat(Invocation.of("simulate samples/hosts/roce-broken").err())
        .contains("`gridlock check`");
    assertThat(Invocation.of("check samples/captures/cudecomp-4x3").err())
        .contains("no description of a host");
    assertThat(Invocation.of("check samples/hosts/nowhere").err()).contains("no such file");
    assertThat(Invocation.of("check samples/hosts/roce-broken --save x").err())
        .contains("takes no PATH");
  }
}
