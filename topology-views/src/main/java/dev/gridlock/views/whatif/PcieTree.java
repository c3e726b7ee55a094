package dev.gridlock.views.whatif;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.cluster.Topology;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// A node's PCIe tree, with a row for each of its ends.
final class PcieTree {
  /// More NICs than this on one parent share a row.
  private static final int MOST_NICS = 2;

  /// One device, or several NICs.
  ///
  /// @param device the first one's index in the topology
  /// @param row between two rows for a device with several children
  record DeviceGroup(
      int device,
      Topology.Kind kind,
      List<String> names,
      int depth,
      double row,
      List<DeviceGroup> children) {
    String label() {
      return names.size() == 1 ? names.getFirst() : Words.count(names.size(), "NIC");
    }
  }

  /// Each parent comes after its children. NVSwitches are left out.
  final List<DeviceGroup> parts = new ArrayList<>();

  final List<Topology.Link> nvlinks = new ArrayList<>();

  private final Topology topology;
  private final Map<Integer, List<Integer>> children = new HashMap<>();
  private final Map<Integer, DeviceGroup> byDevice = new HashMap<>();
  private final Map<Integer, Integer> parents = new HashMap<>();
  private final List<DeviceGroup> ends = new ArrayList<>();

  PcieTree(Topology topology) {
    this.topology = topology;
    for (Topology.Link link : topology.links()) {
      if (link.nvlinks() > 0 || kind(link.to()) == Topology.Kind.NVSWITCH) {
        nvlinks.add(link);
      } else {
        children.computeIfAbsent(link.from(), _ -> new ArrayList<>()).add(link.to());
        parents.put(link.to(), link.from());
      }
    }
    place(
        IntStream.range(0, topology.devices().size())
            .filter(
                device -> !parents.containsKey(device) && kind(device) != Topology.Kind.NVSWITCH)
            .boxed()
            .toList(),
        0);
  }

  /// The parts with nothing behind them, by row.
  List<DeviceGroup> ends() {
    return ends;
  }

  /// Null for an NVSwitch.
  @Nullable DeviceGroup part(int device) {
    return byDevice.get(device);
  }

  /// "PCIe0 and CPU0".
  List<String> pathFrom(DeviceGroup part) {
    List<String> path = new ArrayList<>();
    for (Integer at = parents.get(part.device()); at != null; at = parents.get(at)) {
      path.add(name(at));
    }
    return path;
  }

  String name(int device) {
    Topology.Device named = topology.devices().get(device);
    return named.kind() == Topology.Kind.NVSWITCH ? "NVSwitch" : named.name();
  }

  private Topology.Kind kind(int device) {
    return topology.devices().get(device).kind();
  }

  private List<DeviceGroup> place(List<Integer> siblings, int depth) {
    List<Integer> nics =
        siblings.stream().filter(device -> kind(device) == Topology.Kind.NIC).toList();
    List<DeviceGroup> placed = new ArrayList<>();
    for (int device : siblings) {
      boolean pooled = nics.size() > MOST_NICS && kind(device) == Topology.Kind.NIC;
      if (pooled && device != nics.getFirst()) {
        continue;
      }
      List<DeviceGroup> below = place(children.getOrDefault(device, List.of()), depth + 1);
      DeviceGroup part =
          new DeviceGroup(
              device,
              kind(device),
              (pooled ? nics : List.of(device)).stream().map(this::name).toList(),
              depth,
              below.isEmpty() ? ends.size() : (below.getFirst().row() + below.getLast().row()) / 2,
              below);
      if (below.isEmpty()) {
        ends.add(part);
      }
      parts.add(part);
      byDevice.put(device, part);
      placed.add(part);
    }
    return placed;
  }
}
