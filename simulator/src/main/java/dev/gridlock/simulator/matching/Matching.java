package dev.gridlock.simulator.matching;

import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.IntColumn;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.SignalLine;
import dev.gridlock.simulator.trace.Trace;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Sorts calls into matches: one collective of one communicator, or one message with its send and
/// its receive. Collectives meet by position, messages in order within each directed pair and tag.
///
/// Calls may be added while a job runs. Each rank's calls must come in its program order.
public final class Matching {
  /// In place of a match's number, for a call that needs no partner.
  public static final int NONE = -1;

  private final Calls calls;
  private final List<Communicator> communicators;
  private final Mailboxes mailboxes;
  private final Map<Map.Entry<SignalLine, Integer>, Integer> signals = new HashMap<>();
  private final Long2IntOpenHashMap collectives = new Long2IntOpenHashMap();

  // For each member of each communicator in use, its latest match plus one.
  private final IntColumn firstSeat = new IntColumn();
  private final IntColumn latest = new IntColumn();
  private int seats = 1;

  // These hold numbers plus one, so that zero means none.
  private final IntColumn matchOfCall = new IntColumn();
  private final IntColumn nextCall = new IntColumn();
  private final IntColumn following = new IntColumn();
  private final IntColumn firstCall = new IntColumn();
  private final IntColumn lastCall = new IntColumn();

  private final IntColumn sizes = new IntColumn();
  private final IntColumn positions = new IntColumn();
  private int matches;

  /// Both arguments may still grow.
  public Matching(Calls calls, List<Communicator> communicators) {
    this.calls = calls;
    this.communicators = communicators;
    this.mailboxes = new Mailboxes(calls, communicators);
  }

  /// Matches all calls of a finished trace.
  public static Matching of(Trace trace) {
    Matching matching = new Matching(trace.calls(), trace.communicators());
    for (int call = 0; call < trace.calls().size(); call++) {
      matching.add(call);
    }
    return matching;
  }

  /// Files a call and returns its match, or [#NONE].
  public int add(int call) {
    int match =
        calls.communicator(call) == Communicator.NONE
            ? NONE
            : switch (calls.operation(call).role()) {
              case COLLECTIVE -> collective(call);
              case POINT_TO_POINT -> message(call);
              case LOCAL -> NONE;
            };
    if (match != NONE) {
      matchOfCall.set(call, match + 1);
      if (sizes.add(match, 1) == 1) {
        firstCall.set(match, call + 1);
      } else {
        nextCall.set(lastCall.get(match) - 1, call + 1);
      }
      lastCall.set(match, call + 1);
    }
    return match;
  }

  private int collective(int call) {
    int communicator = calls.communicator(call);
    RankList members = communicators.get(communicator).members();
    int member = members.indexOf(calls.rank(call));
    if (member < 0) {
      return NONE;
    }
    if (firstSeat.get(communicator) == 0) {
      firstSeat.set(communicator, seats);
      seats += members.size();
    }
    int seat = firstSeat.get(communicator) + member;
    int previous = latest.get(seat) - 1;
    int reached = previous == NONE ? 0 : position(previous);
    int position = calls.sequence(call) > 0 ? calls.sequence(call) : reached + 1;
    // Nearly every call follows its rank's previous one, which spares it the look-up.
    boolean follows = previous != NONE && position == reached + 1;
    int match = follows ? following.get(previous) - 1 : NONE;
    if (match == NONE) {
      long key = (long) communicator << 32 | position;
      match = collectives.getOrDefault(key, NONE);
      if (match == NONE) {
        match = matches++;
        positions.set(match, position);
        collectives.put(key, match);
      }
      if (follows) {
        following.set(previous, match + 1);
      }
    }
    latest.set(seat, match + 1);
    return match;
  }

  private int message(int call) {
    // A probe takes no message. While it finds none, it waits as a receive does.
    if (calls.peer(call) == Calls.NONE
        || (calls.operation(call) == Operation.PROBE && calls.state(call) != CallState.PENDING)) {
      return NONE;
    }
    if (calls.signature(call).access() != null) {
      // A signal meets every wait for the count that it reaches.
      return signals.computeIfAbsent(
          Map.entry(SignalLine.of(calls, call), calls.sequence(call)), _ -> matches++);
    }
    int partner = mailboxes.pair(call);
    return partner == Calls.NONE ? matches++ : matchOf(partner);
  }

  /// Of the sends that no receive has taken and that this receive or probe accepts, the oldest from
  /// the lowest rank that is at least `lowestSource`; or [Calls#NONE].
  public int unreceived(int receive, int lowestSource) {
    return mailboxes.unreceived(receive, lowestSource);
  }

  /// The number of matches; they are numbered from 0.
  public int matches() {
    return matches;
  }

  public int matchOf(int call) {
    return matchOfCall.get(call) - 1;
  }

  /// The call that opened the match. [#next] leads to the others.
  public int first(int match) {
    return firstCall.get(match) - 1;
  }

  /// The next call of the same match, or [Calls#NONE].
  public int next(int call) {
    return nextCall.get(call) - 1;
  }

  /// How many calls have joined so far.
  public int size(int match) {
    return sizes.get(match);
  }

  /// Whether several threads wait for one signal that nobody makes.
  public boolean lacksSignal(int match) {
    return calls.operation(calls(match)[0]) == Operation.WAIT_SIGNAL;
  }

  /// How many calls it takes.
  public int quorum(int match) {
    return isCollective(match) ? communicator(match).size() : 2;
  }

  public boolean isCollective(int match) {
    return positions.get(match) > 0;
  }

  /// A collective's position on its communicator, from 1.
  public int position(int match) {
    return positions.get(match);
  }

  public Communicator communicator(int match) {
    return communicators.get(calls.communicator(first(match)));
  }

  /// Whether this member has made a later collective on the communicator, and so must have made
  /// this one, although its record may be lost.
  public boolean hasPassed(int match, int member) {
    int last = latest.get(firstSeat.get(calls.communicator(first(match))) + member) - 1;
    return last != NONE && position(last) > position(match);
  }

  /// The calls that have joined so far: a collective's in communicator order, a message's with the
  /// send first.
  public int[] calls(int match) {
    int[] joined = new int[size(match)];
    RankList members = isCollective(match) ? communicator(match).members() : null;
    boolean ordered = true;
    for (int i = 0, call = first(match), before = -1; i < joined.length; i++, call = next(call)) {
      joined[i] = call;
      int seat = seat(members, call);
      ordered &= before < seat;
      before = seat;
    }
    if (!ordered) {
      IntArrays.mergeSort(joined, (a, b) -> Integer.compare(seat(members, a), seat(members, b)));
    }
    return joined;
  }

  /// `members` is null for a message.
  private int seat(@Nullable RankList members, int call) {
    if (members != null) {
      return members.indexOf(calls.rank(call));
    }
    return calls.operation(call).sends() ? 0 : 1;
  }

  /// The sends that have returned, although no receive has met them.
  public IntStream unreceivedSends() {
    return IntStream.range(0, matches)
        .filter(match -> size(match) == 1)
        .map(this::first)
        .filter(
            call ->
                calls.operation(call) == Operation.SEND
                    && calls.state(call) == CallState.COMPLETED);
  }

  /// What the calls that were really made disagree on, or null. A match whose members disagree
  /// never completes.
  public @Nullable Disagreement disagreement(int match) {
    return Disagreement.within(this, calls, match);
  }
}
