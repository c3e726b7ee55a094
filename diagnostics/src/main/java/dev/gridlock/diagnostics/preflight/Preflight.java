package dev.gridlock.diagnostics.preflight;

import static java.util.Objects.requireNonNull;

import dev.gridlock.diagnostics.host.Descriptions;
import dev.gridlock.diagnostics.host.Host;
import dev.gridlock.diagnostics.nccl.Defect;
import dev.gridlock.diagnostics.nccl.Release;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.report.Report;
import dev.gridlock.simulator.report.Verdict;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/// What would go wrong with a job on some hosts.
///
/// @param hosts those that were compared: login nodes count only if there is nothing else
/// @param marks for each host, the topics and variables that a finding is about
public record Preflight(List<Prediction> hosts, Report report, Map<String, Set<String>> marks) {
  private static final String ON_COMPUTE_NODES =
      "run `srun gridlock check --save DIR`, then `gridlock check DIR`.";

  public static Preflight of(Descriptions described, List<Defect> defects) {
    Map<Boolean, List<Host>> byLogin =
        described.hosts().stream().collect(Collectors.partitioningBy(Host::login));
    List<Host> logins = requireNonNull(byLogin.get(true));
    List<Host> workers = requireNonNull(byLogin.get(false));
    List<Prediction> hosts =
        (workers.isEmpty() ? logins : workers).stream().map(Prediction::of).toList();
    boolean anyGpu = hosts.stream().anyMatch(each -> !each.host().gpus().models().isEmpty());
    FindingCollector collector = new FindingCollector(hosts.size());
    if (workers.isEmpty()) {
      collector.note(
          "This describes only a login node. Compute nodes often have other interfaces, RDMA ports and limits: "
              + ON_COMPUTE_NODES);
    } else if (!anyGpu) {
      collector.note(
          "No GPU was found, so this may describe only a login node. To check the compute nodes, "
              + ON_COMPUTE_NODES);
    } else if (!logins.isEmpty()) {
      collector.note(
          "Login nodes were left out: "
              + Words.some(logins.stream().map(Host::name).toList(), 4, "host")
              + ".");
    }
    described.gaps().forEach(collector::gap);
    hosts.forEach(each -> gaps(each.host(), collector));
    new InterfaceCheck(hosts, collector).run();
    new RdmaCheck(hosts, collector).run();
    new SettingsCheck(hosts, collector).run();
    new DefectCheck(hosts, defects).run(collector);
    new ResourceCheck(hosts, collector).run();
    if (hosts.size() == 1 && anyGpu && !workers.isEmpty()) {
      collector.gap(
          "One host was compared with no other. For a job on several, " + ON_COMPUTE_NODES);
    }
    boolean complete =
        !workers.isEmpty()
            && hosts.stream()
                .allMatch(
                    each ->
                        each.host().nccl().release() != null
                            && !each.host().gpus().models().isEmpty());
    return new Preflight(hosts, collector.report(complete), collector.marks());
  }

  private static void gaps(Host host, FindingCollector collector) {
    host.gaps().forEach(gap -> collector.gap(host, gap));
    if (host.gpus().models().isEmpty()) {
      collector.gap(
          host, "no NVIDIA GPU was found, so its defects, ACS and peermem were not checked");
    }
    if (host.nccl().release() == null) {
      collector.gap(
          host,
          "no NCCL was found, so the rules of "
              + Release.LATEST
              + " were used and defects were not checked. Name the job's with `--nccl VERSION`");
    } else if (Release.LATEST.isBefore(host.release())) {
      collector.gap(
          host,
          "NCCL "
              + host.release()
              + " is newer than "
              + Release.LATEST
              + ", whose rules were used");
    }
    if (!host.nccl().others().isEmpty()) {
      collector.note(
          host,
          "NCCL "
              + host.release()
              + " in "
              + host.nccl().path()
              + " was checked, but there is also "
              + Words.series(host.nccl().others(), "and")
              + ". If the job loads that, name it with `--nccl`");
    }
  }

  /// "Checked gpu01", "Compared 4 hosts".
  public String title() {
    return hosts.size() == 1
        ? "Checked " + hosts.getFirst().host().name()
        : "Compared " + Words.count(hosts.size(), "host");
  }

  /// One sentence for a report without findings.
  public String conclusion() {
    return report.verdict() == Verdict.HEALTHY
        ? "Nothing that was checked stands in a job's way."
        : "No fault was found, but too much could not be checked.";
  }
}
