package dev.gridlock.diagnostics.preflight;

import static dev.gridlock.diagnostics.preflight.Sketch.answer;
import static dev.gridlock.diagnostics.preflight.Sketch.notes;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gridlock.diagnostics.host.Host;
import dev.gridlock.diagnostics.nccl.Defects;
import dev.gridlock.diagnostics.nccl.Parameter;
import dev.gridlock.diagnostics.nccl.Release;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingsTest {
  private static Sketch host() {
    return new Sketch(1, "eth0 10.0.0.#/24");
  }

  private static List<Sketch> three(Consumer<Sketch> second) {
    List<Sketch> hosts = Sketch.several(3, _ -> {}, "eth0 10.0.0.#/24");
    second.accept(hosts.get(1));
    return hosts;
  }

  @ParameterizedTest
  @CsvSource({
    "true, 0, 1",
    "4M, 4, 4194304",
    "010, 8, 10",
    "08, 0, 8",
    "\"1\", 0, 1",
    "1.5GiB, 1, 1610612736",
    "'1,024', 1, 1024"
  })
  void aValueThatMeansSomethingElseIsAFault(String value, long read, long meant) {
    assertThat(host().set("BUFFSIZE=" + value).report().findings())
        .singleElement()
        .satisfies(finding -> assertThat(finding.summary()).endsWith(" as " + read + "."))
        .satisfies(finding -> assertThat(finding.fix()).contains("NCCL_BUFFSIZE=" + meant + "."));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          2.30.7 | BUFFSIZE=0x10              | ''
          2.30.7 | DEBUG=info                 | ''
          2.30.7 | ALGO=ring;allreduce:^Tree  | ''
          2.30.7 | SET_THREAD_NAME=true       | ''
          2.30.7 | VERSION=2.30.7-1           | ''
          2.30.7 | NVSHMEM_MAX_TEAMS=512      | ''
          2.30.7 | IB_DISABLE=false           | only by luck
          2.30.7 | P2P_DISABLE=2              | only 1
          2.30.7 | BUFFSIZE=99999999999999999999 | takes its default
          2.30.7 | SOCKET_IFNMAE=eth0         | did you mean NCCL_SOCKET_IFNAME?
          2.30.7 | DISABLE_P2P=1              | did you mean NCCL_P2P_DISABLE?
          2.30.7 | SOMETHING_ELSE=1           | unless a plugin
          2.33.1 | SOMETHING_ELSE=1           | up to 2.32.3
          2.30.7 | nccl_debug=INFO            | exactly NCCL_DEBUG
          2.30.7 | export NCCL_DEBUG=INFO     | exactly NCCL_DEBUG
          2.30.7 | DEBUG=1                    | choose from
          2.30.7 | P2P_LEVEL=nvl              | did you mean `NVL`?
          2.30.7 | LL_THRESHOLD=0             | read up to 2.4.8
          2.29.7 | MULTI_RANK_GPU_ENABLE=1    | read from 2.30.3 on
          2.23.4 | PROTO=Simpel               | did you mean `Simple`?
          """)
  void whatIsIgnoredOrHarmlessIsANoteAtMost(String version, String setting, String note) {
    Sketch host = host().but(it -> it.nccl = version).set(setting);
    assertThat(host.answer()).isEqualTo("healthy");
    assertThat(host.notes()).contains(note);
    assertThat(host.notes().isEmpty()).isEqualTo(note.isEmpty());
  }

  @Test
  void aNewNcclRefusesAnUnknownProtocol() {
    assertThat(host().set("PROTO=Simpel").answer()).isEqualTo("env-mismatch [n1]");
  }

  @Test
  void everyParameterIsComparedAsTheTableSays() {
    assertThat(Parameter.all())
        .hasSize(303)
        .filteredOn(parameter -> parameter.isReadBy(Release.LATEST))
        .hasSize(245);
    for (Parameter parameter : Parameter.all()) {
      List<Sketch> hosts = three(host -> host.set(parameter.name() + "=77"));
      String contrast = parameter.name() + " is 77 on n2, but unset on n1 and n3";
      boolean read = parameter.isReadBy(Release.LATEST);
      assertThat(
              Sketch.report(hosts).findings().stream()
                  .anyMatch(finding -> finding.summary().startsWith(contrast)))
          .as(parameter.name())
          .isEqualTo(read && parameter.agreement() == Parameter.Agreement.MUST);
      assertThat(notes(hosts).contains(contrast))
          .as(parameter.name())
          .isEqualTo(read && parameter.agreement() == Parameter.Agreement.SHOULD);
    }
  }

  @Test
  void valuesAreComparedByTheirMeaning() {
    assertThat(answer(three(host -> host.set("BUFFSIZE=0x400000")))).isEqualTo("healthy");
    List<Sketch> hosts = three(host -> host.set("ALGO=RING"));
    assertThat(answer(hosts.subList(0, 2))).isEqualTo("env-mismatch [n2]");
    hosts.getFirst().set("ALGO=Ring");
    assertThat(answer(hosts)).isEqualTo("env-mismatch [n3]");
    assertThat(notes(three(host -> host.set("NVSHMEM_MAX_TEAMS=64")))).contains("64 on n2");
  }

  @Test
  void versionsMustMatchAndHostIdsMustNot() {
    assertThat(answer(three(host -> host.nccl = "2.30.4"))).isEqualTo("version-mismatch [n2]");
    assertThat(answer(three(host -> host.nccl = ""))).isEqualTo("inconclusive");
    assertThat(answer(Sketch.several(2, host -> host.set("HOSTID=a"), "eth0 10.0.0.#/24")))
        .isEqualTo("duplicate-gpu [n1, n2]");
  }

  @Test
  void limitsCountWhereAJobWouldMeetThem() {
    assertThat(answer(three(host -> host.shm = 64 << 20))).isEqualTo("shm-too-small [n2]");
    assertThat(host().but(host -> host.memlock = 64 << 10).answer()).isEqualTo("healthy");
    assertThat(host().roce().but(host -> host.memlock = 64 << 10).answer())
        .isEqualTo("memlock-limit [n1]");
    Sketch redirected = host().but(host -> host.acs = Host.Acs.ON);
    assertThat(redirected.answer()).isEqualTo("healthy");
    redirected.gpus = List.of("NVIDIA L40S", "NVIDIA L40S");
    assertThat(redirected.answer()).isEqualTo("p2p-blocked [n1]");
    assertThat(redirected.set("P2P_DISABLE=1").answer()).isEqualTo("healthy");
    Sketch lacking =
        host().infiniband().set("NVSHMEM_DEBUG=WARN").but(host -> host.peermem = false);
    assertThat(lacking.answer()).isEqualTo("healthy");
    assertThat(lacking.but(host -> host.openDriver = false).answer())
        .isEqualTo("peermem-missing [n1]");
  }

  @Test
  void whatCouldNotBeCheckedIsListed() {
    assertThat(host().but(host -> host.acs = Host.Acs.UNKNOWN).report().gaps())
        .anyMatch(gap -> gap.contains("only root"));
    Sketch bare = host().but(host -> host.gpus = List.of()).but(host -> host.nccl = "");
    assertThat(bare.answer()).isEqualTo("inconclusive");
    assertThat(String.join("\n", bare.report().gaps())).contains("No NVIDIA GPU", "No NCCL");
    assertThat(bare.notes()).contains("login node");
  }

  @Test
  void manyHostsFoldIntoOneFindingAndTwoColumns() {
    List<Sketch> hosts = Sketch.several(250, _ -> {}, "eth0 10.0.0.#/24", "eno1 10.1.#.1/24");
    hosts.subList(100, 110).forEach(host -> host.memlock = 4096);
    hosts.forEach(Sketch::roce);
    Preflight preflight = Preflight.of(Sketch.described(hosts), Defects.builtIn());
    assertThat(preflight.report().findings())
        .singleElement()
        .satisfies(finding -> assertThat(finding.culpritHosts()).hasSize(10));
    HostComparison facts = HostComparison.of(preflight, 8, 32);
    assertThat(facts.columns())
        .map(HostComparison.Column::title)
        .containsExactly("n1 +239 alike", "n101 +9 alike");
    assertThat(facts.rows())
        .filteredOn(HostComparison.Row::isMarked)
        .singleElement()
        .satisfies(
            row ->
                assertThat(row.cells())
                    .map(HostComparison.Cell::mark)
                    .containsExactly(HostComparison.Mark.USUAL, HostComparison.Mark.FAULT));
  }
}
