package dev.gridlock.diagnostics.preflight;

import dev.gridlock.diagnostics.host.Host;
import dev.gridlock.diagnostics.nccl.Defect;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Doubt;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/// Looks the hosts up in the table of platform defects.
final class DefectCheck {
  private final List<Prediction> hosts;
  private final List<Defect> defects;
  private final boolean mixedCpus;
  private final boolean mixedGpus;

  DefectCheck(List<Prediction> hosts, List<Defect> defects) {
    this.hosts = hosts;
    this.defects = defects;
    mixedCpus =
        hosts.stream()
                .map(each -> each.host().cpu())
                .filter(cpu -> !cpu.isEmpty())
                .distinct()
                .count()
            > 1;
    mixedGpus =
        hosts.stream().flatMap(each -> each.host().gpus().models().stream()).distinct().count() > 1;
  }

  void run(FindingCollector collector) {
    for (Defect defect : defects) {
      hosts.stream()
          .filter(each -> strikes(defect, each))
          .forEach(each -> tell(defect, each.host(), collector));
    }
  }

  /// The settings that work around the defects that are reported as faults.
  List<Defect.Assignment> workarounds() {
    return defects.stream()
        .filter(defect -> defect.doubts() != null)
        .filter(
            defect ->
                hosts.stream()
                    .anyMatch(
                        each ->
                            strikes(defect, each)
                                && inForce(defect.workarounds(), each.host()).isEmpty()))
        .flatMap(defect -> defect.workarounds().stream().limit(1))
        .toList();
  }

  private static void tell(Defect defect, Host host, FindingCollector collector) {
    String what = defect.describe(host.release());
    Optional<Defect.Assignment> workaround = inForce(defect.workarounds(), host);
    Set<Doubt> doubts = defect.doubts();
    if (workaround.isPresent()) {
      collector.note(
          host,
          what
              + ". The workaround `"
              + workaround.get()
              + "` is set. The whole remedy: "
              + defect.remedy());
    } else if (doubts == null) {
      collector.note(host, what + ". " + defect.remedy());
    } else {
      collector.fault(
          host,
          Host.Topic.NCCL,
          "NCCL " + host.release() + " with " + HostComparison.gpus(host),
          new FindingCollector.Fault(
              Cause.PLATFORM_DEFECT, doubts, what, defect.provenance(), defect.remedy()));
    }
  }

  private boolean strikes(Defect defect, Prediction each) {
    Host host = each.host();
    return host.nccl().release() != null
        && defect.affects(host.release())
        && (defect.gpus().isEmpty()
            || host.gpus().models().stream().distinct().anyMatch(defect::affects))
        && defect.needs().stream().allMatch(need -> holds(need, each))
        && (defect.when().isEmpty() || inForce(defect.when(), host).isPresent());
  }

  private boolean holds(Defect.Need need, Prediction each) {
    return switch (need) {
      case RDMA -> each.usesRdma();
      case ARM -> each.host().cpu().startsWith("aarch64");
      case MIXED_CPUS -> mixedCpus;
      case MIXED_GPUS -> mixedGpus;
    };
  }

  private static Optional<Defect.Assignment> inForce(List<Defect.Assignment> anyOf, Host host) {
    return anyOf.stream().filter(wanted -> wanted.isMetBy(host.value(wanted.name()))).findFirst();
  }
}
