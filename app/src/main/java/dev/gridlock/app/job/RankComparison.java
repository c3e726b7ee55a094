package dev.gridlock.app.job;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.gridlock.diagnostics.explain.PeerDiff;
import dev.gridlock.diagnostics.stacks.StackPosition;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.report.CallDiff;
import dev.gridlock.simulator.report.Finding;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.simulator.trace.RankList;
import dev.gridlock.simulator.trace.Trace;
import dev.gridlock.views.picture.Labels;
import dev.gridlock.views.replay.Playback;
import dev.gridlock.views.replay.RankPosition;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Two ranks side by side: their calls as a diff, their stacks and their last lines.
///
/// @param heads who the two are, and what they are doing
/// @param firstDifference its place among `calls`, or -1 if the calls agree
public record RankComparison(
    Pair ranks,
    Row heads,
    List<Row> calls,
    int firstDifference,
    List<Row> stacks,
    List<Row> lines) {
  /// The rank on the left and the one on the right.
  public record Pair(int rank, int peer) {
    /// A culprit and the rank most like it that waits for it; without a culprit, two ranks that
    /// stand apart.
    public static Pair usual(Playback playback) {
      Finding finding = playback.report().findings().stream().findFirst().orElse(null);
      if (finding != null && finding.diff() != null) {
        return new Pair(finding.diff().rank(), finding.diff().peer());
      }
      RankList culprits = finding == null ? RankList.EMPTY : finding.culprits();
      List<RankPosition> places = playback.end().places();
      int rank =
          !culprits.isEmpty()
              ? culprits.get(0)
              : Collections.min(places, Comparator.comparingInt(place -> place.ranks().size()))
                  .ranks()
                  .get(0);
      return new Pair(
          rank,
          Stream.of(
                  (finding == null ? RankList.EMPTY : finding.victims()).stream(),
                  places.stream().mapToInt(place -> place.ranks().get(0)),
                  IntStream.range(0, playback.ranks()))
              .flatMapToInt(ranks -> ranks)
              .filter(other -> other != rank)
              .findFirst()
              .orElse(rank));
    }
  }

  /// How a cell is set.
  public enum Style {
    HEADING,
    /// Both ranks have it.
    SAME,
    /// Only this rank has it.
    OWN,
    PLAIN,
    /// A library's frames, or a remark.
    FAINT,
    EMPTY
  }

  /// One side of a row.
  ///
  /// @param at the user's source or the evidence
  /// @param call its number if the cell is a call, or [Calls#NONE]
  public record Cell(String text, Style style, @Nullable Location at, int call) {
    static final Cell EMPTY = of("", Style.EMPTY, null);

    static Cell of(String text, Style style, @Nullable Location at) {
      return new Cell(text, style, at == null || at.file().isEmpty() ? null : at, Calls.NONE);
    }

    /// "train.py:12", or empty.
    public String place() {
      return at == null ? "" : Labels.where(at);
    }
  }

  /// What the two ranks have at the same point.
  public record Row(Cell left, Cell right) {}

  /// Takes time in proportion to the two ranks' calls, so call it off the UI thread.
  public static RankComparison of(Playback playback, RankRecords records, Pair ranks) {
    Trace trace = playback.trace();
    // A rank without a record has not differed from its peer's first call on.
    boolean recorded = trace.callCount(ranks.rank()) > 0 && trace.callCount(ranks.peer()) > 0;
    CallDiff diff =
        recorded ? PeerDiff.between(trace, ranks.rank(), ranks.peer()) : lastCalls(playback, ranks);
    Set<Integer> differing =
        diff.rows().stream()
            .filter(row -> recorded && row.differs())
            .flatMap(row -> Stream.of(row.call(), row.peerCall()))
            .collect(toSet());
    RankRecords.Stack own = records.stack(ranks.rank());
    RankRecords.Stack other = records.stack(ranks.peer());
    return new RankComparison(
        ranks,
        new Row(head(playback, ranks.rank()), head(playback, ranks.peer())),
        abreast(diff.rows()).stream()
            .map(
                row ->
                    new Row(
                        call(playback, row.call(), differing.contains(row.call())),
                        call(playback, row.peerCall(), differing.contains(row.peerCall()))))
            .toList(),
        recorded && diff.firstDifference() < diff.rows().size() ? diff.firstDifference() : -1,
        beside(frames(own, other), frames(other, own), "No stack"),
        beside(
            lines(records, ranks.rank()),
            lines(records, ranks.peer()),
            "No log line names this rank"));
  }

  /// Where both ranks make calls of their own, these share rows. One below the other, a long run of
  /// the peer's would push the culprit's out of sight.
  private static List<CallDiff.Row> abreast(List<CallDiff.Row> diff) {
    List<CallDiff.Row> rows = new ArrayList<>();
    int left = 0;
    int right = 0;
    for (CallDiff.Row row : diff) {
      if (!row.differs()) {
        rows.add(row);
        left = rows.size();
        right = rows.size();
        continue;
      }
      boolean own = row.call() != Calls.NONE;
      int at = own ? left++ : right++;
      if (at == rows.size()) {
        rows.add(row);
      } else {
        CallDiff.Row other = rows.get(at);
        rows.set(
            at,
            own
                ? new CallDiff.Row(row.call(), other.peerCall())
                : new CallDiff.Row(other.call(), row.peerCall()));
      }
    }
    return rows;
  }

  /// Those of the one rank that has any, up to the call in which it is stuck.
  private static CallDiff lastCalls(Playback playback, Pair ranks) {
    Trace trace = playback.trace();
    boolean left = trace.callCount(ranks.rank()) > 0;
    int rank = left ? ranks.rank() : ranks.peer();
    int end =
        playback.stuckCall(rank) == Calls.NONE
            ? trace.callCount(rank)
            : trace.position(playback.stuckCall(rank)) + 1;
    return new CallDiff(
        ranks.rank(),
        ranks.peer(),
        IntStream.range(Math.max(0, end - 8), end)
            .map(position -> trace.call(rank, position))
            .mapToObj(
                call ->
                    left ? new CallDiff.Row(call, Calls.NONE) : new CallDiff.Row(Calls.NONE, call))
            .toList());
  }

  public boolean isEmpty() {
    return calls.isEmpty() && stacks.isEmpty() && lines.isEmpty();
  }

  /// One sentence on the calls.
  public String conclusion() {
    if (calls.isEmpty()) {
      return "No calls of these ranks were recorded.";
    }
    if (firstDifference < 0) {
      Row last = calls.getLast();
      return last.left().call() != Calls.NONE && last.right().call() != Calls.NONE
          ? "Their recorded calls do not differ."
          : "No calls of rank "
              + (last.left().call() == Calls.NONE ? ranks.rank() : ranks.peer())
              + " were recorded, so there is nothing to align.";
    }
    boolean left = calls.get(firstDifference).left().call() != Calls.NONE;
    if (left && calls.get(firstDifference).right().call() != Calls.NONE) {
      return "First difference: the two ranks make different calls.";
    }
    return "First difference: rank "
        + (left ? ranks.rank() : ranks.peer())
        + " makes a call that rank "
        + (left ? ranks.peer() : ranks.rank())
        + " does not make there.";
  }

  private static Cell head(Playback playback, int rank) {
    String activity = playback.end().activity(rank);
    String state = Words.label(playback.end().state(rank));
    return Cell.of(
        (playback.isCulprit(rank) ? "at fault, " : "")
            + (activity.equals(state) ? state : state + " in " + activity)
            + playback.trace().roster().hostsOf(RankList.of(rank)).stream()
                .map(host -> ", " + host)
                .collect(joining()),
        playback.isCulprit(rank) ? Style.OWN : Style.PLAIN,
        null);
  }

  private static Cell call(Playback playback, int call, boolean differs) {
    if (call == Calls.NONE) {
      return Cell.EMPTY;
    }
    Calls calls = playback.trace().calls();
    CallSite site = calls.site(call);
    String state =
        switch (calls.state(call)) {
          case COMPLETED -> "";
          case PENDING -> call == playback.stuckCall(calls.rank(call)) ? "stuck: " : "pending: ";
          case PLANNED -> "not reached: ";
        };
    return new Cell(
        state + Labels.call(playback, call),
        differs ? Style.OWN : Style.SAME,
        site == null || site.location().file().isEmpty() ? calls.record(call) : site.location(),
        call);
  }

  /// Innermost first. Of a run of library frames, only the one that was called is named.
  private static List<Cell> frames(
      RankRecords.@Nullable Stack stack, RankRecords.@Nullable Stack other) {
    if (stack == null) {
      return List.of();
    }
    Set<String> shared =
        (other == null ? stack : other)
            .top().frames().stream().map(StackPosition::key).collect(toSet());
    List<CallSite> frames = stack.top().frames();
    boolean folds = !stack.top().own().isInLibrary();
    List<Cell> cells =
        new ArrayList<>(List.of(Cell.of("Stack " + stack.origin(), Style.HEADING, stack.record())));
    int folded = 0;
    for (int depth = 0; depth < frames.size(); depth++) {
      CallSite frame = frames.get(depth);
      if (!folds || !frame.isInLibrary()) {
        cells.add(
            Cell.of(
                Labels.function(frame),
                shared.contains(StackPosition.key(frame)) ? Style.SAME : Style.OWN,
                frame.location()));
      } else if (depth + 1 < frames.size() && frames.get(depth + 1).isInLibrary()) {
        folded++;
      } else {
        String inner = folded == 0 ? "" : " (" + Words.count(folded + 1L, "library frame") + ")";
        // PyTorch wraps each collective in a logger.
        CallSite called =
            folded > 0 && frame.function().equals("wrapper") ? frames.get(depth - 1) : frame;
        cells.add(Cell.of(Labels.function(called) + inner, Style.FAINT, called.location()));
        folded = 0;
      }
    }
    return cells;
  }

  private static List<Cell> lines(RankRecords records, int rank) {
    List<Location> lines = records.lastLines(rank);
    return Stream.concat(
            Stream.of(Cell.of("Last log lines", Style.HEADING, null)).filter(_ -> !lines.isEmpty()),
            lines.stream().map(line -> Cell.of(line.excerpt(), Style.PLAIN, line)))
        .toList();
  }

  private static List<Row> beside(List<Cell> left, List<Cell> right, String whenNone) {
    BiFunction<List<Cell>, Integer, Cell> cell =
        (side, row) ->
            row < side.size()
                ? side.get(row)
                : row == 0
                    ? Cell.of(whenNone, Style.HEADING, null)
                    : Cell.of("", Style.PLAIN, null);
    return IntStream.range(0, Math.max(left.size(), right.size()))
        .mapToObj(row -> new Row(cell.apply(left, row), cell.apply(right, row)))
        .toList();
  }
}
