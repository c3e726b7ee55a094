package dev.gridlock.diagnostics.rules;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.simulator.report.Basis;
import dev.gridlock.simulator.report.Candidate;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Doubt;
import dev.gridlock.simulator.trace.Observation;
import java.util.List;
import java.util.Set;

/// A fault that the affected processes report in so many words.
///
/// @param summary `%s` stands for who reported it
record ReportedFault(
    FactType type, Cause cause, Set<Doubt> doubts, String summary, String label, String fix)
    implements Rule {
  static final List<Rule> ALL =
      List.of(
          new ReportedFault(
              FactType.NO_INTERFACE,
              Cause.WRONG_INTERFACE,
              Set.of(),
              "NCCL found no usable network interface for %s.",
              "no interface matches",
              "Set NCCL_SOCKET_IFNAME to an interface that is up on that host (`ip -br address` lists them), or unset it."),
          new ReportedFault(
              FactType.SHM_FULL,
              Cause.SHM_TOO_SMALL,
              Set.of(),
              "/dev/shm ran out of room for %s.",
              "NCCL cannot get its shared memory",
              Advice.SHM),
          new ReportedFault(
              FactType.MEMLOCK,
              Cause.MEMLOCK_LIMIT,
              Set.of(Doubt.INFERRED_CAUSE),
              "The limit on locked memory kept %s from setting up RDMA.",
              "the memory cannot be pinned",
              Advice.MEMLOCK),
          new ReportedFault(
              FactType.NVLS_FAILED,
              Cause.NVLS_SETUP,
              Set.of(),
              "NVLink SHARP could not be set up for %s.",
              "the multicast set-up fails",
              "Check that nvidia-fabricmanager runs there and matches the driver, then reset the GPUs or reboot. Until then, set NCCL_NVLS_ENABLE=0 on all ranks."),
          new ReportedFault(
              FactType.MNNVL_FAILED,
              Cause.NVLS_SETUP,
              Set.of(),
              "Multi-node NVLink is present but does not work for %s.",
              "the fabric handle cannot be shared",
              "Check IMEX with `nvidia-imex-ctl -N` and in /dev/nvidia-caps-imex-channels. Until then, set NCCL_MNNVL_ENABLE=0 on all ranks."));

  @Override
  public List<Candidate> candidates(RuleContext job) {
    List<Observation> reports = job.all(type);
    if (reports.isEmpty() || job.progressed()) {
      return List.of();
    }
    return List.of(
        job.blame(
                cause,
                Basis.REPORTED_FAULT,
                doubts,
                summary.formatted(RuleContext.who(reports)),
                reports,
                RuleContext.cite(reports, _ -> label),
                fix)
            .since(job.onset(reports)));
  }
}
