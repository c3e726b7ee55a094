package dev.gridlock.simulator.profile;

import dev.gridlock.simulator.timeline.Timeline;
import dev.gridlock.simulator.trace.Calls;
import org.jspecify.annotations.Nullable;

/// Walks back in time from an entry, always to whatever held it up: the host, an earlier kernel, or
/// the peer that arrived last.
final class PathWalk {
  /// Sees each stretch of the path, the latest first.
  interface Visitor {
    /// `resource` is null for a transfer. Returns whether to go on.
    boolean visit(Timeline timeline, int entry, @Nullable Resource resource, long start, long end);
  }

  /// The moment of an entry at which a walk stands.
  enum Moment {
    END,
    START,
    ISSUE
  }

  private PathWalk() {}

  static void from(
      Arrivals arrivals,
      Timeline first,
      int firstEntry,
      Moment moment,
      int mostMoves,
      Visitor visitor) {
    Timeline timeline = first;
    int entry = firstEntry;
    Moment at = moment;
    boolean goesOn = true;
    for (int move = 0; goesOn && move < mostMoves; move++) {
      switch (at) {
        case END -> {
          at = Moment.START;
          if (timeline.kind(entry) == Timeline.Kind.KERNELS) {
            goesOn =
                visitor.visit(
                    timeline, entry, Resource.GPU, timeline.ready(entry), timeline.end(entry));
          } else if (timeline.kind(entry) == Timeline.Kind.CALLS) {
            goesOn =
                visitor.visit(
                    timeline, entry, null, arrivals.waitEnd(timeline, entry), timeline.end(entry));
            int last = arrivals.awaited(timeline, entry);
            if (last != Calls.NONE) {
              timeline = arrivals.timeline(last);
              entry = arrivals.entry(last);
            }
          }
        }
        case START -> {
          int earlier = timeline.heldUpBy(entry);
          at = earlier < 0 ? Moment.ISSUE : Moment.END;
          entry = earlier < 0 ? entry : earlier;
        }
        case ISSUE -> {
          long issued = timeline.issued(entry);
          goesOn =
              entry > 0
                  && visitor.visit(
                      timeline, entry, Resource.HOST, issued - timeline.hostWork(entry), issued);
          entry--;
          at = goesOn && timeline.kind(entry) == Timeline.Kind.SYNC ? Moment.END : Moment.ISSUE;
        }
      }
    }
  }
}
