package dev.gridlock.simulator.layout;

import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.Words;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import org.jspecify.annotations.Nullable;

/// A mesh placed on nodes.
///
/// @param gpusPerNode with `hosts`, the GPUs of the largest
/// @param clique the number of GPUs in an NVLink clique, or 0 for none
/// @param hosts null for as many equal nodes as it takes
public record Layout(
    Mesh mesh, int gpusPerNode, Placement placement, int clique, @Nullable Allocation hosts) {
  public Layout {
    if (hosts != null) {
      gpusPerNode = hosts.largest();
      hosts.mapping(mesh.grid().ranks(), placement);
    }
    if (gpusPerNode < 1) {
      throw new InputException("a node needs at least 1 GPU, not " + gpusPerNode);
    }
    if (clique < 0) {
      throw new InputException("a clique cannot hold " + clique + " ranks");
    }
    if (clique > 0 && clique % gpusPerNode != 0 && gpusPerNode % clique != 0) {
      throw new InputException(
          "a clique of "
              + clique
              + " ranks does not fit nodes of "
              + gpusPerNode
              + " GPUs: it must be whole nodes, or an even share of one");
    }
  }

  public Layout(Mesh mesh, int gpusPerNode, Placement placement, int clique) {
    this(mesh, gpusPerNode, placement, clique, null);
  }

  /// Row order, block placement and no cliques.
  public static Layout of(Grid grid, int gpusPerNode) {
    return new Layout(new Mesh(grid, Order.ROW), gpusPerNode, Placement.BLOCK, 0);
  }

  public Layout with(Mesh other) {
    return new Layout(other, gpusPerNode, placement, clique, hosts);
  }

  public Layout with(Placement other) {
    return new Layout(mesh, gpusPerNode, other, clique, hosts);
  }

  public Grid grid() {
    return mesh.grid();
  }

  public int ranks() {
    return grid().ranks();
  }

  public int nodes() {
    return hosts != null
        ? hosts.mapping(ranks(), placement).ranks.size()
        : Math.ceilDiv(ranks(), gpusPerNode);
  }

  public int node(int rank) {
    if (hosts != null) {
      return hosts.mapping(ranks(), placement).node[rank];
    }
    return placement == Placement.BLOCK ? rank / gpusPerNode : rank % nodes();
  }

  public String nodeName(int node) {
    return hosts != null ? hosts.hosts().get(node).name() : "node" + node;
  }

  /// Which of its node's GPUs the rank uses.
  public int gpu(int rank) {
    if (hosts != null) {
      return hosts.mapping(ranks(), placement).gpu[rank];
    }
    return placement == Placement.BLOCK ? rank % gpusPerNode : rank / nodes();
  }

  /// The rank's NVLink clique or, without cliques, its node.
  public int domain(int rank) {
    return clique == 0
        ? node(rank)
        : (int) (((long) node(rank) * gpusPerNode + gpu(rank)) / clique);
  }

  /// The ranks on `count` GPUs in a row, counting `gpusPerNode` for each node from 0.
  public IntList ranksOnGpus(long first, int count) {
    IntList ranks = new IntArrayList();
    int nodes = nodes();
    long end = Math.min(first + count, nodes == 1 ? ranks() : (long) nodes * gpusPerNode);
    for (long slot = first; slot < end; slot++) {
      long rank = rankOn((int) (slot / gpusPerNode), (int) (slot % gpusPerNode), nodes);
      if (rank < ranks()) {
        ranks.add((int) rank);
      }
    }
    return ranks;
  }

  /// Past the last rank for a GPU that is idle or absent.
  private long rankOn(int node, int gpu, int nodes) {
    if (hosts != null) {
      IntList seated = hosts.mapping(ranks(), placement).ranks.get(node);
      return gpu < seated.size() ? seated.getInt(gpu) : Long.MAX_VALUE;
    }
    return placement == Placement.BLOCK
        ? (long) node * gpusPerNode + gpu
        : (long) gpu * nodes + node;
  }

  /// "4x3 on 3 nodes of 4 GPUs", followed by whatever is not the default.
  @Override
  public String toString() {
    boolean unequal = hosts != null && hosts.gpus() < (long) hosts.hosts().size() * gpusPerNode;
    return grid()
        + " on "
        + Words.count(nodes(), "node")
        + (unequal ? " of up to " : " of ")
        + Words.count(gpusPerNode, "GPU")
        + (mesh.order() == Order.ROW ? "" : ", column order")
        + (placement == Placement.BLOCK ? "" : ", round-robin")
        + (clique == 0 ? "" : ", cliques of " + clique);
  }
}
