package dev.gridlock.simulator.interpreter;

import dev.gridlock.simulator.layout.Layout;
import dev.gridlock.simulator.scenario.code.ValueException;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.RankList;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.BitSet;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/// A communicator as a scenario holds it. All its members share the one object.
final class CommunicatorValue {
  final int number;
  final Communicator communicator;
  private final Layout layout;
  private int nodes;
  private int domains;
  private @Nullable BitSet destroyedBy;

  CommunicatorValue(int number, Communicator communicator, Layout layout) {
    this.number = number;
    this.communicator = communicator;
    this.layout = layout;
  }

  RankList members() {
    return communicator.members();
  }

  boolean isHost() {
    return communicator.kind() == Communicator.Kind.HOST;
  }

  int nodes() {
    if (nodes == 0) {
      nodes = distinct(layout::node);
    }
    return nodes;
  }

  int domains() {
    if (domains == 0) {
      domains = layout.clique() == 0 ? nodes() : distinct(layout::domain);
    }
    return domains;
  }

  private int distinct(IntUnaryOperator place) {
    // Members usually come node by node, so only count where the node or domain changes.
    IntArrayList places = new IntArrayList(2);
    for (int member = 0; member < members().size(); member++) {
      int next = place.applyAsInt(members().get(member));
      if (places.isEmpty() || places.topInt() != next) {
        places.add(next);
      }
    }
    return places.size() <= 2 ? places.size() : RankList.sorted(places).size();
  }

  void destroy(int rank) {
    if (destroyedBy == null) {
      destroyedBy = new BitSet();
    }
    destroyedBy.set(members().indexOf(rank));
  }

  /// Refuses a rank that is no member, or that has destroyed it.
  void checkUsableBy(int rank) {
    int member = members().indexOf(rank);
    if (member < 0) {
      throw new ValueException("this rank is not a member of " + this);
    }
    if (destroyedBy != null && destroyedBy.get(member)) {
      throw new ValueException(
          "`" + communicator.name() + "` is used after this rank destroyed it");
    }
  }

  @Override
  public String toString() {
    return "the communicator `" + communicator.name() + "` of " + members().named();
  }
}
