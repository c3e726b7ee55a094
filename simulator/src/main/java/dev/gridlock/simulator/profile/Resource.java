package dev.gridlock.simulator.profile;

import dev.gridlock.simulator.timeline.Timeline;

/// What does a rank's work.
enum Resource {
  GPU,
  HOST;

  long work(Timeline timeline, int entry) {
    return this == GPU ? timeline.busy(entry) : timeline.hostWork(entry);
  }
}
