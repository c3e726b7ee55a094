package dev.gridlock.diagnostics.lives;

import dev.gridlock.diagnostics.evidence.Fact;
import dev.gridlock.simulator.trace.CallSite;
import org.jspecify.annotations.Nullable;

/// What all sources together show of one rank's process.
public final class Life {
  @Nullable Fact death;
  @Nullable Fact symptom;
  @Nullable Fact stack;
  @Nullable CallSite failedCall;
  @Nullable Long lastProgress;
  boolean timedOut;
  boolean finished;
  boolean unresponsive;

  Life() {}

  /// How it ended, if that was by a failure of its own.
  public @Nullable Fact death() {
    return death;
  }

  /// The first sign that another rank kept it waiting or left it: a timeout, a lost connection.
  public @Nullable Fact symptom() {
    return symptom;
  }

  /// Its main thread's last stack: a snapshot, or the traceback of its timeout.
  public @Nullable Fact stack() {
    return stack;
  }

  /// Where the collective was called that its watchdog reported.
  public @Nullable CallSite failedCall() {
    return failedCall;
  }

  /// When it last printed progress, as [Timestamps] counts, if its lines say.
  public @Nullable Long lastProgress() {
    return lastProgress;
  }

  public boolean hasTimedOut() {
    return timedOut;
  }

  public boolean hasFinished() {
    return finished;
  }

  /// It was still there at the end, reported nothing, and did not react to SIGTERM.
  public boolean isFrozen() {
    return unresponsive && symptom == null;
  }
}
