package dev.gridlock.diagnostics.rules;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Observation;
import java.util.ArrayList;
import java.util.List;

/// The fixes that more than one rule or check gives.
public final class Advice {
  public static final String SHM =
      "Enlarge /dev/shm: `docker run --shm-size=1g`, or in Kubernetes an emptyDir with `medium: Memory` mounted there.";
  public static final String MEMLOCK =
      "Lift the limit where the job runs: `ulimit -l unlimited`, `docker run --ulimit memlock=-1`, or LimitMEMLOCK=infinity for slurmd.";
  public static final String PEERMEM =
      "Run `modprobe nvidia-peermem` on the host itself, not in the container, and have it loaded at boot.";
  public static final String ACS =
      "Run once with NCCL_P2P_DISABLE=1 to confirm. Then switch off ACS on the bridges above the GPUs, or the IOMMU, in the BIOS.";
  public static final String VERSIONS =
      "Use one container image or environment on all hosts, and check that LD_LIBRARY_PATH leads to the same libnccl.";

  /// For evidence that cannot decide.
  static final String COMPARE =
      "Compare the places at which the ranks stand, and their stacks: a gap names any call that could not be followed. If all wait for the GPU, look for Xid lines in `dmesg` on every host.";

  private Advice() {}

  /// What the evidence lacks, for this kind of job.
  static String collect(RuleContext job) {
    if (job.has(FactType.SEEN_LIVE) && job.has(FactType.STACK)) {
      return (job.stopped() ? "" : "Attach again, with an --interval longer than a step. ")
          + "Next time run it under `gridlock capture`, which records every call.";
    }
    boolean nccl = mayUseNccl(job);
    List<String> before = new ArrayList<>();
    List<String> during = new ArrayList<>();
    if (nccl && !job.has(FactType.CALL)) {
      before.add("NCCL_DEBUG=INFO NCCL_DEBUG_SUBSYS=INIT,ENV,BOOTSTRAP,COLL,DESTROY");
    }
    if (nccl && !job.has(FactType.DUMP) && !isNative(job)) {
      before.add(
          "TORCH_FR_BUFFER_SIZE=2000 TORCH_NCCL_DUMP_ON_TIMEOUT=1 TORCH_FR_DUMP_TEMP_FILE=DIR/rank_ for PyTorch");
    }
    if (!job.has(FactType.STACK)) {
      during.add(
          "every rank's stack (`py-spy dump -p PID`" + (nccl ? " or `eu-stack -p PID`)" : ")"));
    } else if (!job.stopped()) {
      during.add("a second set of stacks, a minute after the first");
    }
    if (nccl) {
      during.addAll(List.of("`ncclras` twice a minute apart", "each host's `dmesg`"));
    }
    boolean captured = job.has(FactType.RECORDED);
    return (captured
            ? "Compare the places at which the ranks stand."
            : "Run it under `gridlock capture`, which records every call.")
        + (before.isEmpty() || captured ? "" : " Or set " + String.join(", and ", before) + ".")
        + (during.isEmpty() ? "" : " While it hangs, save " + Words.series(during, "and") + ".");
  }

  /// False for a job that only shows gloo.
  static boolean mayUseNccl(RuleContext job) {
    boolean gloo =
        mentions(job, "gloo")
            || mentions(job, "//cpu/")
            || (job.has(FactType.DUMP)
                && job.trace().communicators().stream()
                    .allMatch(group -> group.kind() == Communicator.Kind.HOST));
    return !gloo || mentions(job, "NCCL");
  }

  private static boolean mentions(RuleContext job, String word) {
    return job.trace().observations().stream()
        .map(Observation::at)
        .anyMatch(at -> at != null && at.excerpt().contains(word));
  }

  private static boolean isNative(RuleContext job) {
    return job.has(FactType.STACK)
        && job.all(FactType.STACK).stream()
            .allMatch(
                stack ->
                    stack.stack() != null
                        && stack.stack().frames().stream()
                            .noneMatch(
                                frame ->
                                    frame.location().file().endsWith(".py")
                                        || frame.function().startsWith("_Py")));
  }
}
