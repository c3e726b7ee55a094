package dev.gridlock.diagnostics.calls;

import dev.gridlock.diagnostics.evidence.Evidence;
import dev.gridlock.diagnostics.evidence.Fact;
import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.diagnostics.identity.Identities;
import dev.gridlock.diagnostics.lives.Lives;
import dev.gridlock.simulator.trace.CallSite;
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
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// A trace while its parts are being gathered.
public final class TraceBuilder {
  static final String WORLD = "world";
  static final String NODE = "node";

  final Evidence evidence;
  final Identities identities;
  final Lives lives;
  final Calls calls = new Calls();
  final List<Communicator> communicators = new ArrayList<>();
  final List<Observation> observations = new ArrayList<>();
  final List<String> gaps = new ArrayList<>();

  /// The ranks whose calls are on record, so that it means something when they lack one.
  final BitSet accounted = new BitSet();

  private final IntArrayList pending = new IntArrayList();
  private int scanned;
  private final Map<RankList, Integer> copies = new HashMap<>();

  public TraceBuilder(Evidence evidence, Identities identities, Lives lives) {
    this.evidence = evidence;
    this.identities = identities;
    this.lives = lives;
  }

  int size() {
    return identities.size();
  }

  public void observe(Fact fact, int rank) {
    observations.add(fact.observed(rank, identities.host(fact, rank)));
  }

  public void observe(FactType type, int rank, String value, @Nullable Location at) {
    observations.add(
        new Observation(type.kind(), rank, identities.host(rank), type.code(), value, null, at));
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
    int copy = copies.merge(members, 1, Integer::sum);
    return shape(members, isNode) + (copy == 1 ? "" : " #" + copy);
  }

  String shape(RankList members, boolean isNode) {
    int stride = members.size() > 1 ? Math.abs(members.get(1) - members.get(0)) : 1;
    return members.size() == size()
        ? WORLD
        : isNode
            ? NODE
            : "group of " + members.size() + (stride > 1 ? ", " + stride + " apart" : "");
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

  /// Says where a call was made, if that is known and it has no site yet.
  void setStack(int call, @Nullable CallSite stack) {
    if (stack != null && calls.siteNumber(call) == Calls.NONE) {
      calls.setSite(call, calls.sites().intern(stack));
    }
  }

  public void addGap(String gap) {
    gaps.add(gap);
  }

  /// The finished trace, in which the `waiting` ranks are blocked.
  public Trace trace(Origin origin, Ending ending, BitSet waiting) {
    Roster roster = identities.roster(Meshes.infer(this));
    for (int rank = 0; rank < roster.size(); rank++) {
      roster.setState(rank, lives.state(rank, ending, waiting.get(rank), accounted.get(rank)));
    }
    return new Trace(
        origin, ending, roster, communicators, calls, new Decisions(List.of()), observations, gaps);
  }

  /// The lines that a finding may cite: each lane's first pending call.
  public List<Location> citable() {
    LongOpenHashSet lanes = new LongOpenHashSet();
    return pending()
        .filter(call -> lanes.add((long) calls.rank(call) << 32 | calls.lane(call)))
        .mapToObj(calls::record)
        .filter(at -> at != null && at.line() > 0)
        .toList();
  }

  /// The ranks that have a pending call.
  public BitSet waiting() {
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
}
