package dev.gridlock.simulator.layout;

import static java.util.stream.Collectors.joining;

import dev.gridlock.simulator.InputException;
import dev.gridlock.simulator.Words;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Named hosts that may differ in size, in the order in which a launcher fills them.
public final class Allocation {
  /// One node.
  public record Host(String name, int gpus) {}

  /// Where each rank of a job sits, and which ranks each node holds.
  static final class RankMapping {
    final int[] node;
    final int[] gpu;
    final List<IntList> ranks = new ArrayList<>();

    private RankMapping(int size) {
      node = new int[size];
      gpu = new int[size];
    }

    private void seat(int rank, int host) {
      if (host == ranks.size()) {
        ranks.add(new IntArrayList());
      }
      node[rank] = host;
      gpu[rank] = ranks.get(host).size();
      ranks.get(host).add(rank);
    }
  }

  private final List<Host> hosts;
  private final Map<Integer, RankMapping> blocks = new ConcurrentHashMap<>();
  private final Map<Integer, RankMapping> rounds = new ConcurrentHashMap<>();

  public Allocation(List<Host> hosts) {
    if (hosts.isEmpty() || hosts.stream().anyMatch(host -> host.gpus() < 1)) {
      throw new InputException("every host needs at least 1 GPU");
    }
    this.hosts = List.copyOf(hosts);
  }

  public List<Host> hosts() {
    return hosts;
  }

  public long gpus() {
    return hosts.stream().mapToLong(Host::gpus).sum();
  }

  public int largest() {
    return hosts.stream().mapToInt(Host::gpus).max().orElseThrow();
  }

  RankMapping mapping(int ranks, Placement placement) {
    return (placement == Placement.BLOCK ? blocks : rounds)
        .computeIfAbsent(ranks, _ -> deal(ranks, placement));
  }

  private RankMapping deal(int ranks, Placement placement) {
    if (ranks > gpus()) {
      throw new InputException(
          "the grid has "
              + Words.count(ranks, "rank")
              + ", but the hosts have only "
              + Words.count(gpus(), "GPU"));
    }
    RankMapping mapping = new RankMapping(ranks);
    Deque<Integer> open =
        IntStream.range(0, hosts.size()).boxed().collect(Collectors.toCollection(ArrayDeque::new));
    for (int rank = 0; rank < ranks; rank++) {
      int host = open.removeFirst();
      mapping.seat(rank, host);
      if (mapping.ranks.get(host).size() < hosts.get(host).gpus()) {
        if (placement == Placement.BLOCK) {
          open.addFirst(host);
        } else {
          open.addLast(host);
        }
      }
    }
    return mapping;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Allocation allocation && hosts.equals(allocation.hosts);
  }

  @Override
  public int hashCode() {
    return hosts.hashCode();
  }

  /// As `--hosts` takes it: `a:4,b:8`.
  @Override
  public String toString() {
    return hosts.stream().map(host -> host.name() + ":" + host.gpus()).collect(joining(","));
  }
}
