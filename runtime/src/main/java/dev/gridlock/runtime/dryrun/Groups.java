package dev.gridlock.runtime.dryrun;

import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.RankList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/// The making of PyTorch's process groups. Members find each other by the group's name, which is
/// its position among the rank's groups, so two groups under one name never come to be.
final class Groups {
  private record Claim(String name, RankList members, boolean onDevice) {}

  private final List<Communicator> communicators = new ArrayList<>();
  private final Map<Claim, Integer> arrived = new LinkedHashMap<>();
  private final Map<String, Integer> claimsOfName = new HashMap<>();

  List<Communicator> communicators() {
    return communicators;
  }

  void join(String name, RankList members, boolean onDevice) {
    if (arrived.merge(new Claim(name, members, onDevice), 1, Integer::sum) == 1
        && members.size() > 1) {
      claimsOfName.merge(name, 1, Integer::sum);
    }
  }

  /// Makes the groups whose members have all arrived, and returns their numbers. The later this is
  /// asked, the surer it is that no other group will claim the same name.
  List<Integer> make() {
    List<Integer> made = new ArrayList<>();
    for (Claim claim : List.copyOf(arrived.keySet())) {
      int size = claim.members().size();
      if ((size == 1 || claimsOfName.getOrDefault(claim.name(), 0) == 1)
          && arrived.remove(claim, size)) {
        made.add(communicators.size());
        communicators.add(
            new Communicator(
                claim.name(),
                claim.onDevice() ? Communicator.Kind.DEVICE : Communicator.Kind.HOST,
                claim.members(),
                Communicator.NONE,
                Communicator.Membership.KNOWN));
      }
    }
    return made;
  }
}
