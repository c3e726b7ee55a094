package dev.gridlock.simulator.interpreter;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.scenario.code.Builtin;
import dev.gridlock.simulator.scenario.code.ValueException;
import dev.gridlock.simulator.scenario.code.Values;
import dev.gridlock.simulator.trace.RankList;
import java.util.List;

/// What a dot without a call reads.
final class Attributes {
  private static final List<String> OF_COMMUNICATOR =
      List.of("size", "rank", "nodes", "domains", "members");

  private Attributes() {}

  static Object read(Object owner, String name, int rank) {
    if (owner instanceof GridValue grid) {
      return grid.attribute(name, rank);
    }
    if (!(owner instanceof CommunicatorValue comm)) {
      throw new ValueException(Values.show(Values.known(owner)) + " has no `" + name + "`");
    }
    RankList members = comm.members();
    return switch (name) {
      case "size" -> (long) members.size();
      case "rank" -> (long) members.indexOf(rank);
      case "nodes" -> (long) comm.nodes();
      case "domains" -> (long) comm.domains();
      case "members" -> new ComputedList(members.size(), members::get);
      default ->
          throw new ValueException(
              "a communicator has no `" + name + "`",
              Builtin.labels(true).contains(name)
                  ? "to call it, write " + name + "()"
                  : Words.nearest(name, OF_COMMUNICATOR).isPresent()
                      ? Words.suggestion(name, OF_COMMUNICATOR)
                      : Words.nearest(name, Builtin.labels(true))
                          .map(method -> "did you mean `" + method + "(...)`?")
                          .orElse(Words.suggestion(name, OF_COMMUNICATOR)));
    };
  }
}
