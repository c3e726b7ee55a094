package dev.gridlock.diagnostics.rules;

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

  static final String COLLECT =
      "Next time set NCCL_DEBUG=INFO NCCL_DEBUG_SUBSYS=INIT,ENV,BOOTSTRAP,COLL,DESTROY, and for PyTorch "
          + "TORCH_FR_BUFFER_SIZE=2000 TORCH_NCCL_DUMP_ON_TIMEOUT=1 TORCH_FR_DUMP_TEMP_FILE=DIR/rank_. "
          + "While it hangs, save every rank's stack (`py-spy dump -p PID` or `eu-stack -p PID`), "
          + "`ncclras` twice a minute apart, and each host's `dmesg`.";

  private Advice() {}
}
