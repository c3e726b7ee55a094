package dev.gridlock.simulator.interpreter;

import dev.gridlock.simulator.layout.Layout;
import dev.gridlock.simulator.scenario.code.ValueException;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.RankList;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Makes a run's communicators. The predefined ones come into being when first used.
final class CommunicatorFactory {
  private final Layout layout;
  private final List<Communicator> communicators;
  private final GridValue grid;
  private final CommunicatorValue world;
  private final Long2ObjectOpenHashMap<CommunicatorValue> subsets = new Long2ObjectOpenHashMap<>();
  private final @Nullable CommunicatorValue[] nodes;
  private final @Nullable CommunicatorValue[] domains;

  CommunicatorFactory(Layout layout, List<Communicator> communicators) {
    this.layout = layout;
    this.communicators = communicators;
    this.nodes = new CommunicatorValue[layout.nodes()];
    this.domains =
        new CommunicatorValue
            [layout.clique() == 0
                ? 0
                : IntStream.range(0, layout.ranks()).map(layout::domain).max().orElse(0) + 1];
    this.grid = new GridValue(layout.mesh());
    this.world =
        create(
            "world", Communicator.Kind.HOST, RankList.range(0, layout.ranks()), Communicator.NONE);
  }

  CommunicatorValue create(String name, Communicator.Kind kind, RankList members, int parent) {
    Communicator communicator =
        new Communicator(name, kind, members, parent, Communicator.Membership.KNOWN);
    communicators.add(communicator);
    return new CommunicatorValue(communicators.size() - 1, communicator, layout);
  }

  GridValue grid() {
    return grid;
  }

  CommunicatorValue world() {
    return world;
  }

  CommunicatorValue node(int rank) {
    return local("node", nodes, layout.node(rank), layout.gpusPerNode());
  }

  CommunicatorValue domain(int rank) {
    return layout.clique() == 0
        ? node(rank)
        : local("domain", domains, layout.domain(rank), layout.clique());
  }

  /// The ranks on the `index`th run of `gpus` GPUs.
  private CommunicatorValue local(
      String name, @Nullable CommunicatorValue[] made, int index, int gpus) {
    CommunicatorValue comm = made[index];
    if (comm == null) {
      comm =
          create(
              name,
              Communicator.Kind.HOST,
              RankList.sorted(layout.ranksOnGpus((long) index * gpus, gpus)),
              world.number);
      made[index] = comm;
    }
    return comm;
  }

  /// The members of `group`, talking through `carrier`.
  CommunicatorValue subset(CommunicatorValue carrier, CommunicatorValue group) {
    long key = (long) carrier.number << 32 | group.number;
    CommunicatorValue subset = subsets.get(key);
    if (subset == null) {
      if (!group.members().stream().allMatch(carrier.members()::contains)) {
        throw new ValueException(group + " does not lie within " + carrier);
      }
      subset =
          create(
              group.communicator.name() + " of " + carrier.communicator.name(),
              Communicator.Kind.SUBSET,
              group.members(),
              carrier.number);
      subsets.put(key, subset);
    }
    return subset;
  }
}
