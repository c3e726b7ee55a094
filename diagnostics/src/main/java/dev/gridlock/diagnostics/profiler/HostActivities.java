package dev.gridlock.diagnostics.profiler;

import dev.gridlock.simulator.timeline.Activity;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/// What a rank's host did, moment by moment. At each, it counts the span that started last on any
/// of the threads that drive the GPU, unless a data loader or the garbage collector encloses it.
final class HostActivities {
  /// A host that starts and ends nothing for so long may be blocked.
  private static final long LEAST_SILENCE = 100_000;

  /// Time in no span is named after the span that follows if it lasts so long.
  private static final long LONG_GAP = 1_000_000;

  private static final Activity BETWEEN_SPANS =
      new Activity(Activity.Type.RANGE, "Python between operators");

  private static final Activity STEP_START = new Activity(Activity.Type.STEP_START, "");

  /// A stretch in which the host started and ended nothing.
  record Silence(long start, long end) {}

  /// Hears of each stretch of time that went to an activity, and of each span that `begins`.
  interface Sink {
    void spent(Activity activity, long start, long end, boolean begins);
  }

  private final KinetoEvents events;
  private final Spans spans = new Spans();
  private final BitSet operators = new BitSet();
  private final int[] order;

  // One object for each activity, by the number of its name.
  private final Int2ObjectOpenHashMap<Activity> activities = new Int2ObjectOpenHashMap<>();
  private final Int2ObjectOpenHashMap<Activity> gaps = new Int2ObjectOpenHashMap<>();

  /// `threads` are the tracks that count.
  HostActivities(KinetoEvents events, BitSet threads) {
    this.events = events;
    for (Spans source : List.of(events.host, events.cuda)) {
      for (int span = 0; span < source.size(); span++) {
        boolean isGloo = events.names.meaning(source.name(span)) == Names.Meaning.GLOO_CALL;
        if (threads.get(source.track(span)) && !isGloo) {
          int copy = spans.add(source.start(span), source.end(span), source.name(span), 0, 0);
          operators.set(copy, source.equals(events.host) && events.operators.get(span));
        }
      }
    }
    order = spans.inOrder();
  }

  List<Silence> silences() {
    List<Silence> silences = new ArrayList<>();
    sweep(
        (_, start, end, _) -> {
          if (end - start >= LEAST_SILENCE) {
            silences.add(new Silence(start, end));
          }
        });
    return silences;
  }

  void sweep(Sink sink) {
    IntArrayList open = new IntArrayList();
    long time = order.length == 0 ? 0 : spans.start(order[0]);
    for (int position = 0; position <= order.length; position++) {
      int next = position < order.length ? order[position] : -1;
      long until = next < 0 ? Long.MAX_VALUE : spans.start(next);
      while (!open.isEmpty() && spans.end(open.topInt()) <= until) {
        long end = spans.end(open.topInt());
        if (end > time) {
          sink.spent(current(open, time, end, -1), time, end, false);
          time = end;
        }
        open.popInt();
      }
      if (next >= 0) {
        sink.spent(current(open, time, until, next), time, until, false);
        sink.spent(activity(next), until, until, true);
        time = until;
        open.push(next);
      }
    }
  }

  /// `next` is the span that starts at `end`, or -1.
  private Activity current(IntArrayList open, long start, long end, int next) {
    boolean isLong = end - start >= LONG_GAP;
    for (int depth = 0;
        end - start >= LEAST_SILENCE && depth < Math.min(open.size(), 256);
        depth++) {
      int span = open.getInt(open.size() - 1 - depth);
      if (meaning(span) == Names.Meaning.DATA_LOADER
          || meaning(span) == Names.Meaning.GARBAGE_COLLECTION) {
        return activity(span);
      }
    }
    if (!open.isEmpty() && meaning(open.topInt()) != Names.Meaning.STEP) {
      return activity(open.topInt());
    }
    if (!open.isEmpty() && next >= 0 && start == spans.start(open.topInt())) {
      return STEP_START;
    }
    boolean lastOfStep = next < 0 || meaning(next) == Names.Meaning.STEP;
    return isLong
        ? gaps.computeIfAbsent(
            lastOfStep ? -1 : spans.name(next),
            name -> new Activity(Activity.Type.UNRECORDED, name < 0 ? "" : events.names.text(name)))
        : BETWEEN_SPANS;
  }

  private Names.Meaning meaning(int span) {
    return events.names.meaning(spans.name(span));
  }

  private Activity activity(int span) {
    Activity activity = activities.get(spans.name(span));
    if (activity == null) {
      activity =
          switch (meaning(span)) {
            case DATA_LOADER -> new Activity(Activity.Type.DATA_LOADER, "");
            case GARBAGE_COLLECTION -> new Activity(Activity.Type.GARBAGE_COLLECTION, "");
            case STEP -> BETWEEN_SPANS;
            default ->
                new Activity(
                    operators.get(span) ? Activity.Type.OPERATOR : Activity.Type.RANGE,
                    events.names.text(spans.name(span)).intern());
          };
      activities.put(spans.name(span), activity);
    }
    return activity;
  }
}
