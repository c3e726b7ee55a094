package dev.gridlock.diagnostics.calls;

import dev.gridlock.simulator.layout.Grid;
import dev.gridlock.simulator.layout.Mesh;
import dev.gridlock.simulator.layout.Order;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.RankList;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/// Infers a job's process grid from its communicators, or else from its hosts.
public final class Meshes {
  private Meshes() {}

  static @Nullable Mesh infer(TraceBuilder builder) {
    return infer(builder.size(), builder.communicators, builder.identities.nodes().values());
  }

  /// `nodes` are the ranks of each host.
  public static @Nullable Mesh infer(
      int world, List<Communicator> communicators, Collection<RankList> nodes) {
    // Rank 0's evenly spaced groups are the axes. Of two with one stride, the smaller is the purer.
    TreeMap<Integer, Communicator> byStride = new TreeMap<>();
    for (Communicator group : communicators) {
      RankList members = group.members();
      if (group.size() > 1
          && group.size() < world
          && !group.name().equals(TraceBuilder.NODE)
          && members.get(0) == 0
          && members.get(group.size() - 1) == (long) members.get(1) * (group.size() - 1)
          && world % members.get(1) == 0) {
        byStride.merge(
            members.get(1),
            group,
            BinaryOperator.minBy(Comparator.comparingInt(Communicator::size)));
      }
    }
    List<Grid.Axis> axes = new ArrayList<>();
    for (int stride = 1; stride < world && !byStride.isEmpty() && axes.size() < Grid.MAX_AXES; ) {
      Communicator group = byStride.get(stride);
      int end = end(byStride, stride, world);
      String name = group == null ? "axis" : axisName(group.name());
      boolean repeated = axes.stream().anyMatch(axis -> axis.name().equals(name));
      axes.addFirst(new Grid.Axis(repeated ? name + axes.size() : name, end / stride));
      stride = end;
    }
    if (axes.size() > 1
        && axes.stream().mapToInt(Grid.Axis::size).reduce(1, (a, b) -> a * b) == world) {
      return new Mesh(new Grid(axes), Order.ROW);
    }
    return ofHosts(nodes, world);
  }

  /// The stride of the next axis. Pipeline groups often hold only two neighbouring stages.
  private static int end(SortedMap<Integer, Communicator> byStride, int stride, int world) {
    Communicator group = byStride.get(stride);
    int reach = group == null ? world : stride * group.size();
    boolean pairs =
        group != null
            && group.size() == 2
            && group.name().toUpperCase(Locale.ROOT).contains("PIPE");
    int limit = pairs || world % reach != 0 ? world : reach;
    return byStride.tailMap(stride + 1).keySet().stream()
        .filter(next -> next % stride == 0 && next <= limit)
        .findFirst()
        .orElse(limit);
  }

  /// `TENSOR_MODEL_PARALLEL_GROUP` is `tensor`, and `mesh_dp` is `dp`.
  private static String axisName(String group) {
    String word = group.toLowerCase(Locale.ROOT).replaceFirst("^mesh_", "").split("[^a-z]", 2)[0];
    return word.isEmpty() || word.equals("group") ? "axis" : word;
  }

  private static @Nullable Mesh ofHosts(Collection<RankList> nodes, int world) {
    int width = nodes.isEmpty() ? 0 : world / nodes.size();
    boolean blocks =
        width * nodes.size() == world
            && nodes.stream()
                .allMatch(node -> node.equals(RankList.range(node.get(0), node.get(0) + width)));
    return blocks
        ? new Mesh(
            new Grid(List.of(new Grid.Axis("host", nodes.size()), new Grid.Axis("gpu", width))),
            Order.ROW)
        : null;
  }
}
