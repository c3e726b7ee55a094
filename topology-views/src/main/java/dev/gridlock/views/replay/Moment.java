package dev.gridlock.views.replay;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.analysis.Wait;
import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.report.RankGroup;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.RankState;
import dev.gridlock.simulator.trace.Trace;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// The whole job at one step of a replay. At the last step, it is what the report says.
public final class Moment {
  private static final int MARKS = Mark.values().length;
  private static final int STATES = RankState.values().length;

  private final Playback playback;
  private final int step;

  /// By rank: the slot of the call that it is in, or [CallSlots#NONE].
  private final int[] slots;

  /// The ranks whose call lasts beyond this step.
  private final BitSet heldUp = new BitSet();

  private final Mark[] marks;
  private @Nullable List<RankPosition> places;

  Moment(Playback playback, int step) {
    this.playback = playback;
    this.step = step;
    slots = new int[playback.ranks()];
    marks = new Mark[playback.ranks()];
    boolean blamed = showsBlame();
    CallSlots lanes = playback.lanes();
    int position = 0;
    for (int rank = 0; rank < slots.length; rank++) {
      // Neighbouring ranks are mostly equally far, so the previous one's position is a good guess.
      int first = lanes.first(rank);
      int latest = playback.steps().latest(first, lanes.end(rank), step, first + position);
      position = latest - first;
      slots[rank] = latest;
    }
    // A separate loop, so that the search's cache misses can overlap.
    for (int rank = 0; rank < slots.length; rank++) {
      locate(rank, slots[rank]);
      marks[rank] = findMark(rank, blamed);
    }
  }

  public Playback playback() {
    return playback;
  }

  public Trace trace() {
    return playback.trace();
  }

  public int step() {
    return step;
  }

  public boolean isEnd() {
    return step == playback.lastStep();
  }

  /// No rank is a culprit before the divergence.
  public boolean showsBlame() {
    Divergence divergence = playback.divergence();
    return isEnd() || (divergence != null && step >= divergence.step());
  }

  /// The call that the rank is in, or [Calls#NONE].
  public int call(int rank) {
    return slots[rank] == CallSlots.NONE ? Calls.NONE : playback.lanes().call(slots[rank]);
  }

  public Mark mark(int rank) {
    return marks[rank];
  }

  /// The marks that occur among these ranks.
  public Set<Mark> marks(RankList ranks) {
    Set<Mark> found = EnumSet.noneOf(Mark.class);
    for (int position = 0; position < ranks.size(); position++) {
      found.add(marks[ranks.get(position)]);
    }
    return found;
  }

  public RankState state(int rank) {
    RankState last = trace().roster().state(rank);
    if (isEnd() || slots[rank] == CallSlots.NONE) {
      return !isEnd() && last == RankState.BLOCKED ? RankState.RUNNING : last;
    }
    return heldUp.get(rank) ? RankState.BLOCKED : RankState.RUNNING;
  }

  /// "broadcast on node", or the rank's state if it is in no call.
  public String activity(int rank) {
    RankGroup group = playback.groupOf(rank);
    if (call(rank) != Calls.NONE) {
      return playback.title(call(rank));
    }
    return isEnd() && group != null && group.operation() != null
        ? group.operation().toString()
        : Words.label(state(rank));
  }

  /// The frame at which the rank stands, if that is known.
  public @Nullable CallSite site(int rank) {
    RankGroup group = playback.groupOf(rank);
    CallSite site = call(rank) == Calls.NONE ? null : trace().calls().site(call(rank));
    return site == null && isEnd() && group != null ? group.where() : site;
  }

  /// The rank, with the call that it is in and that call's communicator.
  public Selection select(int rank) {
    return call(rank) == Calls.NONE
        ? Selection.of(RankList.of(rank))
        : Selection.ofCall(trace(), call(rank));
  }

  public boolean hasBeenMade(int call) {
    return trace().calls().state(call) != CallState.PLANNED
        && (isEnd() || playback.stepOf(call) <= step);
  }

  /// The matches that some have joined and others have not. At the end, these are the analysis's.
  public List<Wait> waits() {
    if (isEnd()) {
      return playback.analysis().waits().all();
    }
    List<Wait> waits = new ArrayList<>();
    BitSet seen = new BitSet();
    Arrivals arrivals = playback.arrivals();
    for (int rank = heldUp.nextSetBit(0); rank >= 0; rank = heldUp.nextSetBit(rank + 1)) {
      int match = arrivals.match(slots[rank]);
      if (match != Matching.NONE && !seen.get(match)) {
        seen.set(match);
        RankList absent = absentFrom(match, slots[rank]);
        if (!absent.isEmpty()) {
          waits.add(
              new Wait(
                  waits.size(),
                  match,
                  call(rank),
                  arrivals.joined(match, step),
                  absent,
                  RankList.EMPTY));
        }
      }
    }
    return waits;
  }

  /// The partners that have not joined this call so far.
  public RankList absentFrom(int call) {
    int match = playback.matching().matchOf(call);
    if (match == Matching.NONE) {
      return RankList.EMPTY;
    }
    Wait wait = isEnd() ? playback.analysis().waits().waitOf(call) : null;
    return wait != null
        ? wait.late().with(wait.missing())
        : absentFrom(match, playback.lanes().slot(call));
  }

  private RankList absentFrom(int match, int slot) {
    if (playback.steps().end(slot) != Clock.NEVER) {
      // Partners whose record of it is lost did come, at a step that is not known.
      return playback.arrivals().coming(match, step);
    }
    Matching matching = playback.matching();
    int peer = trace().calls().peer(playback.lanes().call(slot));
    RankList partners =
        matching.isCollective(match)
            ? matching.communicator(match).members()
            : peer >= 0 ? RankList.of(peer) : RankList.EMPTY;
    return partners.without(playback.arrivals().joined(match, step));
  }

  /// Every rank is in exactly one place. They come in the order of their first ranks.
  @SuppressWarnings("EnumOrdinal") // Only ever held in memory.
  public synchronized List<RankPosition> places() {
    if (places == null) {
      Map<Long, IntList> alike = new LinkedHashMap<>();
      IntList latest = new IntArrayList();
      long previous = 0;
      for (int rank = 0; rank < slots.length; rank++) {
        long callKey = callKey(rank) * MARKS + marks[rank].ordinal();
        if (rank == 0 || callKey != previous) {
          latest = alike.computeIfAbsent(callKey, _ -> new IntArrayList());
        }
        previous = callKey;
        latest.add(rank);
      }
      places =
          alike.values().stream().map(ranks -> place(RankList.of(ranks.toIntArray()))).toList();
    }
    return places;
  }

  /// Describes ranks that stand where the first of them does.
  public RankPosition place(RankList ranks) {
    int rank = ranks.get(0);
    return new RankPosition(
        ranks, marks[rank], state(rank), call(rank), activity(rank), site(rank));
  }

  /// Ranks in no call are told apart by their state and, at the end, by their group in the report.
  @SuppressWarnings("EnumOrdinal") // Only ever held in memory.
  private long callKey(int rank) {
    if (slots[rank] != CallSlots.NONE) {
      return playback.callKeys().of(slots[rank]);
    }
    long group = isEnd() ? playback.groupNumber(rank) : 0;
    return -1 - (group * STATES + state(rank).ordinal());
  }

  /// `latest` is the last slot that the rank has started, or the one before its first.
  private void locate(int rank, int latest) {
    int stuck = playback.stuckSlot(rank);
    long end = latest < playback.lanes().first(rank) ? 0 : playback.steps().end(latest);
    if (isEnd()
        || (stuck != CallSlots.NONE && stuck <= latest && (end <= step || end == Clock.NEVER))) {
      slots[rank] = stuck;
      end = stuck == CallSlots.NONE ? 0 : playback.steps().end(stuck);
    } else {
      slots[rank] = end > step ? latest : CallSlots.NONE;
    }
    if (end > step + 1L) {
      heldUp.set(rank);
    }
  }

  private Mark findMark(int rank, boolean blamed) {
    if (blamed && playback.isCulprit(rank)) {
      return Mark.CULPRIT;
    }
    RankState state = state(rank);
    boolean stuck = state == RankState.BLOCKED && slots[rank] == playback.stuckSlot(rank);
    return blamed && stuck && playback.isVictim(rank) ? Mark.VICTIM : Mark.of(state);
  }
}
