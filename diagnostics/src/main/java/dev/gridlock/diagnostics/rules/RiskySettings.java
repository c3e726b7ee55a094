package dev.gridlock.diagnostics.rules;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.diagnostics.nccl.Release;
import dev.gridlock.simulator.report.Note;
import dev.gridlock.simulator.trace.Observation;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/// Names the settings of this job that are known to cause hangs, for a hang that nothing explains.
/// They come from NCCL's user guide.
final class RiskySettings {
  private static final Release PICKS_GID = new Release(2, 21, 0);
  private static final Release NVLS_FALLS_BACK = new Release(2, 27, 0);
  private static final Release NVLS_FAILS = new Release(2, 29, 0);

  private final RuleContext job;
  private final List<Note> notes = new ArrayList<>();

  private RiskySettings(RuleContext job) {
    this.job = job;
  }

  static List<Note> notes(RuleContext job) {
    RiskySettings risks = new RiskySettings(job);
    risks.ofSetVariables();
    risks.ofDefaults();
    return risks.notes;
  }

  private void ofSetVariables() {
    set("NCCL_LEGACY_CUDA_REGISTER", "1", "can hang a job");
    set("NCCL_MULTI_RANK_GPU_ENABLE", "1", "can hang a job");
    set(
        "NCCL_PROTO",
        "(?i)[^^]*LL128.*",
        "forces LL128, which corrupts data where the hardware does not support it");
    if (version().filter(release -> !release.isBefore(PICKS_GID)).isPresent()) {
      set(
          "NCCL_IB_GID_INDEX",
          "\\d+",
          "can select a GID that is not routed, and this NCCL picks one by itself");
    }
  }

  private void set(String name, String values, String harm) {
    job.all(name).stream()
        .filter(setting -> setting.value().matches(values))
        .findFirst()
        .ifPresent(
            setting ->
                notes.add(
                    new Note(
                        name + "=" + setting.value() + " " + harm + ". Try without it.",
                        setting.at())));
  }

  /// These strike before any work is done.
  private void ofDefaults() {
    List<Observation> interfaces = job.all(FactType.INTERFACE);
    boolean starting = !interfaces.isEmpty() && !job.has(FactType.INIT_COMPLETE);
    if (starting && job.all("NCCL_SOCKET_IFNAME").isEmpty()) {
      notes.add(
          new Note(
              "No communicator is completed, and NCCL chose its interface itself. Across hosts, one that is up but does not reach the others hangs the start: set NCCL_SOCKET_IFNAME.",
              interfaces.getFirst().at()));
    }
    if (starting
        && job.all("NCCL_NVLS_ENABLE").isEmpty()
        && version()
            .filter(release -> !release.isBefore(NVLS_FALLS_BACK) && release.isBefore(NVLS_FAILS))
            .isPresent()) {
      notes.add(
          Note.of(
              "NCCL 2.27 and 2.28 can hang where NVLink SHARP fails on only some ranks. On hosts with NVSwitches, try NCCL_NVLS_ENABLE=0."));
    }
    List<Observation> direct = job.all(FactType.P2P);
    boolean worked =
        job.all(FactType.PROGRESS).stream()
                .anyMatch(
                    line -> !direct.isEmpty() && Observation.precedes(direct.getFirst(), line))
            || job.all(FactType.TIMEOUT).stream()
                .anyMatch(timeout -> !timeout.value().matches("1?"));
    if (!direct.isEmpty() && !worked && job.trace().calls().size() <= job.trace().roster().size()) {
      notes.add(
          new Note(
              "The GPUs use peer access. If the first collective hangs, PCIe ACS or the IOMMU may block it. "
                  + Advice.ACS,
              direct.getFirst().at()));
    }
  }

  private Optional<Release> version() {
    return job.all(FactType.VERSION).stream()
        .findFirst()
        .flatMap(seen -> Release.parse(seen.value()));
  }
}
