package dev.gridlock.diagnostics.preflight;

import dev.gridlock.diagnostics.host.Host;
import dev.gridlock.diagnostics.nccl.CInteger;
import dev.gridlock.diagnostics.nccl.Release;
import dev.gridlock.diagnostics.rules.Advice;
import dev.gridlock.diagnostics.rules.ValueGroups;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Doubt;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/// Whether the hosts give a job the memory and the paths between GPUs that it needs.
final class ResourceCheck {
  /// Docker's size of /dev/shm, and the largest usual default for locked memory.
  private static final long TINY = 64L << 20;

  private static final long SMALL = 1L << 30;

  /// From here on NCCL can take its shared buffers from CUDA in place of /dev/shm.
  private static final Release CUMEM_HOST = new Release(2, 24, 3);

  /// These have NVLink between all GPUs, or no peer-to-peer over PCIe at all.
  private static final Pattern NO_PCIE_PEERS =
      Pattern.compile("SXM|HBM3|GeForce|\\b(?:G?[BH][23]00|H20)\\b(?! NVL)");

  private final List<Prediction> hosts;
  private final FindingCollector collector;
  private final boolean anyPeermem;

  ResourceCheck(List<Prediction> hosts, FindingCollector collector) {
    this.hosts = hosts;
    this.collector = collector;
    anyPeermem = hosts.stream().anyMatch(each -> each.host().gpus().peermem());
  }

  void run() {
    for (Prediction each : hosts) {
      shm(each.host());
      acs(each);
      if (each.usesRdma()) {
        memlock(each.host());
        peermem(each.host());
      }
    }
    ValueGroups gpus =
        FindingCollector.sides(hosts, Host.Topic.GPUS, each -> HostComparison.gpus(each.host()));
    if (gpus.count() > 1) {
      collector.note("The GPUs differ: " + gpus.contrast() + ".");
    }
    List<Prediction> driven =
        hosts.stream().filter(each -> !each.host().gpus().driver().isEmpty()).toList();
    ValueGroups drivers =
        FindingCollector.sides(driven, Host.Topic.GPUS, each -> each.host().gpus().driver());
    if (drivers.count() > 1) {
      collector.note("The driver is " + drivers.contrast() + ".");
    }
  }

  private void shm(Host host) {
    Host.Memory memory = host.memory();
    long room =
        memory.shmFree() == Host.Memory.UNKNOWN
            ? memory.shm()
            : Math.min(memory.shm(), memory.shmFree());
    if (room == Host.Memory.UNKNOWN) {
      collector.gap(host, "the size of /dev/shm could not be read");
    } else if (room <= TINY && host.gpus().models().size() > 1) {
      boolean small = memory.shm() <= TINY;
      collector.fault(
          host,
          Host.Topic.SHM_BYTES,
          Words.bytes(room) + " free of " + Words.bytes(memory.shm()),
          new FindingCollector.Fault(
              Cause.SHM_TOO_SMALL,
              host.release().isBefore(CUMEM_HOST)
                  ? Set.of(Doubt.INFERRED_CAUSE)
                  : Set.of(Doubt.CIRCUMSTANTIAL),
              small
                  ? "/dev/shm holds only "
                      + Words.bytes(memory.shm())
                      + ", too little for the buffers between several GPUs"
                  : "/dev/shm is all but full",
              small ? Advice.SHM : "Remove what earlier jobs left in /dev/shm."));
    } else if (room < SMALL / 2) {
      collector.note(
          host,
          "/dev/shm has less than "
              + Words.bytes(SMALL / 2)
              + " free, which several ranks on one host can exhaust");
    }
  }

  private void memlock(Host host) {
    long limit = host.memory().memlock();
    String what = "only " + Words.bytes(Math.max(0, limit)) + " of memory may be locked";
    if (limit == Host.Memory.UNKNOWN) {
      collector.gap(host, "the limit on locked memory could not be read");
    } else if (limit <= TINY) {
      collector.fault(
          host,
          Host.Topic.MEMLOCK_BYTES,
          "`ulimit -l` is " + (limit >> 10),
          new FindingCollector.Fault(
              Cause.MEMLOCK_LIMIT,
              Set.of(Doubt.INFERRED_CAUSE),
              what + ", too little for RDMA",
              Advice.MEMLOCK));
    } else if (limit < 4 * SMALL) {
      collector.note(host, what + ", which RDMA can exhaust. " + Advice.MEMLOCK);
    }
  }

  private void peermem(Host host) {
    Host.Gpus gpus = host.gpus();
    boolean nvshmem =
        host.settings().keySet().stream().anyMatch(name -> name.startsWith("NVSHMEM_"));
    if (gpus.peermem() || gpus.models().isEmpty()) {
      return;
    }
    if (!gpus.openDriver() && (nvshmem || anyPeermem)) {
      collector.fault(
          host,
          Host.Topic.PEERMEM,
          "it is not loaded, and this driver has no DMA-BUF",
          new FindingCollector.Fault(
              Cause.PEERMEM_MISSING,
              nvshmem ? Set.of(Doubt.INFERRED_CAUSE) : Set.of(Doubt.CIRCUMSTANTIAL),
              "the kernel module nvidia-peermem is missing, so "
                  + (nvshmem
                      ? "NVSHMEM cannot reach other hosts"
                      : "there is no GPUDirect RDMA, which other hosts have"),
              Advice.PEERMEM));
    } else if (!gpus.openDriver()) {
      collector.note(
          host,
          "the kernel module nvidia-peermem is missing, so NCCL will copy through host memory, and NVSHMEM cannot use RDMA");
    } else if (nvshmem || anyPeermem) {
      collector.note(
          host,
          "the kernel module nvidia-peermem is missing, so GPUDirect RDMA depends on DMA-BUF, which older libraries do not use");
    }
  }

  private void acs(Prediction each) {
    Host host = each.host();
    List<String> models = host.gpus().models();
    boolean off =
        CInteger.parse(host.value("NCCL_P2P_DISABLE")).orElse(0) == 1
            || host.value("NCCL_P2P_LEVEL").matches("LOC|NVL|0");
    boolean peers = models.size() > 1 && !off && !NO_PCIE_PEERS.matcher(models.getFirst()).find();
    if (host.gpus().acs() == Host.Acs.UNKNOWN && !models.isEmpty()) {
      collector.gap(
          host,
          "ACS was not checked: only root can read the PCIe bridges, and only where /sys shows them");
    } else if (host.gpus().acs() == Host.Acs.ON && peers) {
      collector.fault(
          host,
          Host.Topic.ACS,
          "`lspci -vvv` shows it as ACSCtl",
          new FindingCollector.Fault(
              Cause.P2P_BLOCKED,
              Set.of(Doubt.CIRCUMSTANTIAL),
              "ACS is on at a PCIe bridge above the GPUs, so direct copies between them may crawl or never arrive",
              Advice.ACS));
    } else if (host.gpus().acs() == Host.Acs.ON && each.usesRdma()) {
      collector.note(
          host,
          "ACS is on at a PCIe bridge above the GPUs, which slows GPUDirect RDMA unless this is a virtual machine that needs it");
    }
  }
}
