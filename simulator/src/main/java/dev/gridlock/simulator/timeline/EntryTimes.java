package dev.gridlock.simulator.timeline;

/// When each entry of a [Timeline] was issued and ended, as measured or as replayed.
public interface EntryTimes {
  long issued(int entry);

  long end(int entry);
}
