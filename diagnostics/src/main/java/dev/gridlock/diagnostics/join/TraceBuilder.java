package dev.gridlock.diagnostics.join;

import dev.gridlock.diagnostics.evidence.Evidence;
import dev.gridlock.diagnostics.evidence.Fact;
import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Decisions;
import dev.gridlock.simulator.trace.Ending;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.simulator.trace.Observation;
import dev.gridlock.simulator.trace.Origin;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Roster;
import dev.gridlock.simulator.trace.Signature;
import dev.gridlock.simulator.trace.Trace;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// A trace while its parts are being gathered.
final class TraceBuilder {
  static final String WORLD = "world";
  static final String NODE = "node";

  final Evidence evidence;
  final Identities identities;
  final Calls calls = new Calls();
  final List<Communicator> communicators = new ArrayList<>();
  final List<Observation> observations = new ArrayList<>();
  final List<String> gaps = new ArrayList<>();

  /// The ranks whose calls are on record, so that it means something when they lack one.
  final BitSet accounted = new BitSet();

  private final IntArrayList pending = new IntArrayList();
  private int scanned;
  private final Map<RankList, Integer> copies = new HashMap<>();

  TraceBuilder(Evidence evidence) {
    this.evidence = evidence;
    this.identities = new Identities(evidence);
    for (Fact fact : evidence.facts()) {
      observe(fact, identities.rank(fact));
    }
  }

  int size() {
    return identities.size();
  }

  void observe(Fact fact, int rank) {
    observations.add(
        new Observation(
            fact.kind(),
            rank,
            identities.host(fact, rank),
            fact.name(),
            fact.value(),
            fact.stack(),
            fact.at()));
  }

  void observe(FactType sign, int rank, String value, @Nullable Location at) {
    observations.add(
        new Observation(sign.kind(), rank, identities.host(rank), sign.code(), value, null, at));
  }

  int communicator(String name, Communicator.Kind kind, RankList members, boolean known) {
    communicators.add(
        new Communicator(
            name,
            kind,
            members,
            Communicator.NONE,
            known ? Communicator.Membership.KNOWN : Communicator.Membership.INFERRED));
    return communicators.size() - 1;
  }

  /// A name for a communicator that has none. Siblings, like the rows of a grid, get the same.
  String name(RankList members, boolean isNode) {
    int stride = members.size() > 1 ? Math.abs(members.get(1) - members.get(0)) : 1;
    String shape =
        members.size() == size()
            ? WORLD
            : isNode
                ? NODE
                : "group of " + members.size() + (stride > 1 ? ", " + stride + " apart" : "");
    int copy = copies.merge(members, 1, Integer::sum);
    return copy == 1 ? shape : shape + " #" + copy;
  }

  /// No finding on this communicator is proven, because its calls were lined up by inference.
  void doubt(int communicator) {
    Communicator old = communicators.get(communicator);
    communicators.set(
        communicator,
        new Communicator(
            old.name(), old.kind(), old.members(), old.parent(), Communicator.Membership.INFERRED));
  }

  /// Adds a pending call that a line bears witness to.
  int call(int rank, int communicator, Signature signature, int lane, Location at) {
    int call = calls.add(rank, communicator, calls.signatures().intern(signature), lane);
    calls.setRecord(call, calls.files().intern(at.file()), at.line());
    return call;
  }

  Trace trace(Origin origin, Ending ending, Roster roster, List<String> earlierGaps) {
    return new Trace(
        origin,
        ending,
        roster,
        communicators,
        calls,
        new Decisions(List.of()),
        observations,
        Stream.concat(earlierGaps.stream(), gaps.stream()).toList());
  }

  /// The ranks that have a pending call.
  BitSet waiting() {
    BitSet waiting = new BitSet();
    pending().forEach(call -> waiting.set(calls.rank(call)));
    return waiting;
  }

  /// No call becomes pending again, so each is looked at only once after it has completed.
  IntStream pending() {
    for (; scanned < calls.size(); scanned++) {
      if (calls.state(scanned) == CallState.PENDING) {
        pending.add(scanned);
      }
    }
    return pending.intStream().filter(call -> calls.state(call) == CallState.PENDING);
  }

  /// The ranks of each host.
  Map<String, RankList> nodes() {
    Map<String, IntArrayList> ranks = new LinkedHashMap<>();
    for (int rank = 0; rank < size(); rank++) {
      ranks.computeIfAbsent(identities.host(rank), _ -> new IntArrayList()).add(rank);
    }
    ranks.remove("");
    Map<String, RankList> nodes = new LinkedHashMap<>();
    ranks.forEach((host, list) -> nodes.put(host, RankList.sorted(list)));
    return nodes;
  }
}
