package dev.gridlock.diagnostics.preflight;

import static dev.gridlock.diagnostics.preflight.Prediction.HCA;
import static dev.gridlock.diagnostics.preflight.Prediction.IB_DISABLE;
import static dev.gridlock.diagnostics.preflight.Prediction.NET;
import static java.util.stream.Collectors.joining;

import dev.gridlock.diagnostics.host.Host;
import dev.gridlock.diagnostics.host.Setting;
import dev.gridlock.diagnostics.nccl.CInteger;
import dev.gridlock.diagnostics.nccl.Release;
import dev.gridlock.diagnostics.rules.ValueGroups;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.report.Cause;
import dev.gridlock.simulator.report.Doubt;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/// Whether the hosts use the RDMA ports that they have, and all the same kind of network.
final class RdmaCheck {
  private static final String GID_INDEX = "NCCL_IB_GID_INDEX";

  /// Before it, the GID index is 0 unless it is set.
  private static final Release FINDS_GID = new Release(2, 21, 5);

  private final List<Prediction> hosts;
  private final FindingCollector collector;
  private final boolean allHaveRdma;
  private final boolean anyUsesRdma;
  private final boolean disabledOnAll;

  RdmaCheck(List<Prediction> hosts, FindingCollector collector) {
    this.hosts = hosts;
    this.collector = collector;
    allHaveRdma = hosts.stream().allMatch(Prediction::hasRdma);
    anyUsesRdma = hosts.stream().anyMatch(Prediction::usesRdma);
    disabledOnAll = hosts.stream().allMatch(each -> Prediction.disablesRdma(each.host()));
  }

  void run() {
    List<Prediction> sound = new ArrayList<>();
    for (Prediction each : hosts) {
      if (!each.sockets().isEmpty() && isAsMeant(each)) {
        sound.add(each);
      }
      if (each.usesRdma()) {
        gids(each);
      }
      if (each.network() == Prediction.Network.PLUGIN) {
        collector.gap(
            each.host(),
            "NCCL will try the plugin `"
                + each.host().nccl().plugin()
                + "` first, whose own rules are not known");
      }
    }
    compare(sound);
  }

  /// False if a finding already says why this host's network is what it is.
  private boolean isAsMeant(Prediction each) {
    Host host = each.host();
    List<Host.Port> usable = host.rdma().ports().stream().filter(Host.Port::isUsable).toList();
    String active =
        "active: "
            + Words.some(
                usable.stream().map(port -> port + " (" + port.kind() + ")").toList(), 4, "port");
    Setting pinned = host.settings().get(NET);
    Setting hcas = host.settings().get(HCA);
    Setting disable = host.settings().get(IB_DISABLE);
    if (pinned != null && each.network() == Prediction.Network.NONE) {
      collector.fault(
          host,
          pinned,
          new FindingCollector.Fault(
              pinned.value().equalsIgnoreCase("IB")
                  ? Cause.RDMA_UNREACHABLE
                  : Cause.TRANSPORT_MISMATCH,
              Set.of(Doubt.INFERRED_CAUSE),
              pinned + " asks for a network that is not available, so NCCL cannot start",
              "Unset NCCL_NET. Without a plugin it can only be `Socket`, or `IB` with an active port that no setting rules out."));
      return false;
    }
    if (usable.isEmpty()) {
      withoutPorts(each);
      return true;
    }
    if (host.value(NET).equalsIgnoreCase("Socket")) {
      collector.note(
          host, pinned + " sends the data over TCP, although there are active RDMA ports");
      return false;
    }
    if (disable != null && Prediction.disablesRdma(host)) {
      if (disabledOnAll && allHaveRdma) {
        collector.fault(
            host,
            IB_DISABLE,
            active,
            new FindingCollector.Fault(
                Cause.RDMA_UNREACHABLE,
                Set.of(Doubt.INFERRED_CAUSE),
                disable
                    + " switches RDMA off although its ports are active, so the job will run slowly over TCP",
                List.of("The variable covers RoCE too, and RDMA needs no interface called `ib0`."),
                "Unset NCCL_IB_DISABLE. If TCP is what you want, say so with NCCL_NET=Socket."));
      }
      // Where only some hosts set it, the comparison of settings reports that.
      return false;
    }
    if (!host.rdma().obstacle().isEmpty()) {
      collector.fault(
          host,
          Host.Topic.RDMA_PORTS,
          active,
          new FindingCollector.Fault(
              Cause.RDMA_UNREACHABLE,
              Set.of(Doubt.INFERRED_CAUSE),
              "RDMA ports are active but "
                  + host.rdma().obstacle()
                  + ", so NCCL will fall back to TCP",
              "Install rdma-core, and give a container the devices: `docker run --device /dev/infiniband`. If TCP is what you want, say so with NCCL_NET=Socket."));
      return false;
    }
    if (hcas != null && each.ports().isEmpty()) {
      collector.fault(
          host,
          HCA,
          active,
          new FindingCollector.Fault(
              Cause.RDMA_UNREACHABLE,
              Set.of(Doubt.INFERRED_CAUSE),
              hcas + " matches no active RDMA port, so NCCL will fall back to TCP",
              DeviceListFaults.slips(hcas.value()),
              "Name active devices in NCCL_IB_HCA, as `ibstat` does and not by their interfaces, or unset it."));
      return false;
    }
    if (hcas != null) {
      DeviceListFaults.review(
          host,
          hcas,
          Prediction.hcas(host),
          usable.stream().map(Host.Port::device).distinct().toList(),
          collector);
    }
    if (kinds(each).contains(" and ")) {
      collector.note(
          host,
          "NCCL will use both InfiniBand and RoCE ports, which cannot reach each other. Name those of one fabric in NCCL_IB_HCA");
    }
    return true;
  }

  /// Where other hosts do use RDMA, the comparison of networks reports this one.
  private void withoutPorts(Prediction each) {
    Host host = each.host();
    if (anyUsesRdma || Prediction.disablesRdma(host) || !host.value(NET).isEmpty()) {
      return;
    }
    Setting hcas = host.settings().get(HCA);
    if (hcas != null && !hcas.value().isEmpty() && !Prediction.hcas(host).excludes()) {
      collector.fault(
          host,
          hcas,
          new FindingCollector.Fault(
              Cause.RDMA_UNREACHABLE,
              Set.of(Doubt.CIRCUMSTANTIAL),
              hcas + " asks for RDMA, but no port is active, so NCCL will fall back to TCP",
              "Bring the ports up (`ibstat` shows their state). If TCP is what you want, unset NCCL_IB_HCA."));
    } else if (!host.rdma().ports().isEmpty()) {
      collector.note(host, "no RDMA port is active for NCCL, so the data will go over TCP");
    }
  }

  private void gids(Prediction each) {
    Host host = each.host();
    List<Host.Port> roce = each.ports().stream().filter(Host.Port::isRoce).toList();
    Setting setting = host.settings().get(GID_INDEX);
    long index =
        host.value(GID_INDEX).isEmpty() ? -1 : CInteger.parse(host.value(GID_INDEX)).orElse(-1);
    List<Host.Port> lacking =
        roce.stream()
            .filter(port -> !port.gids().isEmpty() && !port.gids().contains((int) index))
            .toList();
    if (setting != null && index >= 0 && !lacking.isEmpty()) {
      collector.fault(
          host,
          GID_INDEX,
          lacking.getFirst() + " has GIDs at " + lacking.getFirst().gids(),
          new FindingCollector.Fault(
              Cause.RDMA_UNREACHABLE,
              Set.of(Doubt.INFERRED_CAUSE),
              setting + " points at an empty entry of a RoCE port's GID table",
              "Unset NCCL_IB_GID_INDEX: from 2.21.5, NCCL finds the index itself. For an older one, `show_gids` lists them."));
    } else if (index < 0 && !roce.isEmpty() && host.release().isBefore(FINDS_GID)) {
      collector.note(
          host,
          "NCCL "
              + host.release()
              + " will use GID 0 on RoCE, which is seldom routed. Set NCCL_IB_GID_INDEX to the RoCE v2 entry that `show_gids` lists");
    }
  }

  private void compare(List<Prediction> sound) {
    ValueGroups networks =
        FindingCollector.sides(sound, Host.Topic.RDMA_PORTS, each -> each.network().toString());
    if (networks.count() > 1) {
      collector.conflict(
          networks,
          networks.minority(),
          new FindingCollector.Fault(
              Cause.TRANSPORT_MISMATCH,
              anyUsesRdma && sound.stream().anyMatch(each -> !each.usesRdma())
                  ? Set.of(Doubt.INFERRED_CAUSE)
                  : Set.of(Doubt.CIRCUMSTANTIAL),
              "NCCL's network will be " + networks.contrast() + ".",
              "Give all hosts active RDMA ports and the same plugin, or leave the odd ones out. NCCL_IB_DISABLE=1 on all hosts works too, slowly."));
      return;
    }
    List<Prediction> fast =
        sound.stream().filter(each -> !each.ports().isEmpty() && each.usesRdma()).toList();
    ValueGroups kinds = FindingCollector.sides(fast, Host.Topic.RDMA_PORTS, RdmaCheck::kinds);
    ValueGroups counts =
        FindingCollector.sides(
            fast, Host.Topic.RDMA_PORTS, each -> Words.count(each.ports().size(), "RDMA port"));
    if (kinds.count() > 1) {
      collector.conflict(
          kinds,
          kinds.minority(),
          new FindingCollector.Fault(
              Cause.TRANSPORT_MISMATCH,
              Set.of(Doubt.INFERRED_CAUSE),
              "NCCL will use " + kinds.contrast() + ".",
              "Name the ports of one fabric in NCCL_IB_HCA on all hosts."));
    } else if (counts.count() > 1) {
      collector.note(
          "NCCL will use "
              + counts.contrast()
              + ". Where rails are separate networks, a missing port leaves peers that cannot reach each other.");
    }
  }

  static String kinds(Prediction each) {
    return each.ports().stream().map(Host.Port::kind).distinct().sorted().collect(joining(" and "));
  }
}
