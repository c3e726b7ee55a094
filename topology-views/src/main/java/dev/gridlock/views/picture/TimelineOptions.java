package dev.gridlock.views.picture;

import dev.gridlock.simulator.trace.Communicator;

/// What the user has chosen to see on the timeline.
///
/// @param folded whether ranks that made the same calls share a lane
/// @param communicator the one whose members and calls are shown, or [Communicator#NONE] for all
/// @param pinned whether the culprit and its peers stay at the top
/// @param from where a measured range starts, on the scale's clock; it is empty if `to` is the same
public record TimelineOptions(
    TimeScale scale, boolean folded, int communicator, boolean pinned, long from, long to) {
  public static TimelineOptions of(TimeScale scale) {
    return new TimelineOptions(scale, false, Communicator.NONE, false, 0, 0);
  }
}
