package dev.gridlock.diagnostics.rules;

import static java.util.Objects.requireNonNull;

import dev.gridlock.diagnostics.evidence.FactType;
import dev.gridlock.diagnostics.stacks.FrameTable;
import dev.gridlock.diagnostics.stacks.StackPosition;
import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.report.Note;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Observation;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/// Where nothing names a rank, says where the stacks differ, the rarest place first.
final class StackPlaces implements Rule {
  /// With more places than this, the ranks are simply at different points of a running program.
  private static final int MAX_PLACES = 4;

  @Override
  public List<Note> notes(RuleContext job) {
    if (job.progressed()) {
      return List.of();
    }
    Map<Integer, Observation> latest = new TreeMap<>();
    Stream.concat(job.all(FactType.EXCEPTION).stream(), job.all(FactType.STACK).stream())
        .filter(
            each ->
                each.rank() >= 0
                    && each.stack() != null
                    && StackPosition.of(each.stack()).activity() != FrameTable.Activity.HELPER)
        .forEach(each -> latest.put(each.rank(), each));
    ValueGroups places = ValueGroups.of(latest.values(), each -> position(each).key().toString());
    if (places.count() < 2 || places.count() > MAX_PLACES) {
      return latest.size() < 2 ? lone(job) : List.of();
    }
    List<String> sentences =
        places.sides().stream()
            .map(
                side ->
                    RuleContext.ranks(side).does("is", "are") + " in " + position(side.getFirst()))
            .toList();
    return List.of(
        new Note(
            "The stacks differ: "
                + Words.series(sentences, "and")
                + (job.stopped()
                    ? ". A rank at an earlier line has made a call too many, or waits for one that skipped it."
                    : ". If they are the same a minute later, start there."),
            places.sides().getFirst().getFirst().at()));
  }

  /// Stacks that cannot be compared rank by rank still show what their processes do.
  private static List<Note> lone(RuleContext job) {
    Map<List<Object>, Observation> places = new LinkedHashMap<>();
    job.all(FactType.STACK).stream()
        .filter(
            each -> each.stack() != null && position(each).activity() != FrameTable.Activity.HELPER)
        .forEach(each -> places.putIfAbsent(position(each).key(), each));
    return places.values().stream()
        .limit(MAX_PLACES)
        .map(
            each ->
                new Note(
                    Words.capitalised(RuleContext.who(List.of(each)))
                        + " is in "
                        + position(each)
                        + ". "
                        + doing(position(each)),
                    each.at()))
        .toList();
  }

  private static String doing(StackPosition position) {
    FrameTable.Row row = position.row();
    List<CallSite> frames = position.site().frames();
    boolean onQueue = frames.stream().anyMatch(StackPlaces::readsQueue);
    if (row != null && !row.doing().isEmpty() && !(onQueue && row.fix().isEmpty())) {
      return ("It " + row.doing() + ". " + row.fix()).strip();
    }
    if (position.mayWait()) {
      return position.communicates()
          ? "It waits for other ranks, whose stacks would show why."
          : "It may be waiting for its GPU, and through that for other ranks.";
    }
    if (!onQueue) {
      return "That is no call that Gridlock knows to wait for other ranks.";
    }
    return frames.stream().anyMatch(frame -> frame.function().equals("__next__"))
        ? "It waits on a queue for its next item of input, and is in no collective. Look at the workers that load its data."
        : "It waits on a queue, and is in no collective. Look at the thread or process that fills it.";
  }

  private static boolean readsQueue(CallSite frame) {
    return frame.function().equals("get")
        && frame.location().file().matches("(?:.*/)?queues?\\.py");
  }

  private static StackPosition position(Observation stack) {
    return StackPosition.of(requireNonNull(stack.stack()));
  }
}
