package dev.gridlock.app.workbench.document;

import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Trace;
import dev.gridlock.views.replay.Breakpoints;
import dev.gridlock.views.replay.Divergence;
import dev.gridlock.views.replay.Seek;
import dev.gridlock.views.replay.Selection;
import java.util.BitSet;
import java.util.Set;
import java.util.function.Consumer;
import javafx.animation.AnimationTimer;
import javafx.beans.property.BooleanProperty;
import javafx.beans.property.SimpleBooleanProperty;
import javafx.beans.value.ObservableValue;

/// Moves the active document through time.
public final class Player {
  /// A replay plays in about this long, within the limits on a step's length.
  private static final double WHOLE_SECONDS = 12;

  private static final double SLOWEST_STEP_SECONDS = 0.45;

  private final Workspace workspace;
  private final BooleanProperty playing = new SimpleBooleanProperty();
  private final AnimationTimer timer =
      new AnimationTimer() {
        @Override
        public void handle(long now) {
          tick(now);
        }
      };
  private BitSet stops = new BitSet();
  private long previousTick;
  private double owed;

  public Player(Workspace workspace) {
    this.workspace = workspace;
    // Every step invalidates the playback, so only a change of it may pause.
    workspace.playback().subscribe((_, _) -> pause());
    workspace.script().flatMap(Script::breakpoints).subscribe(this::findStops);
  }

  public ObservableValue<Boolean> playing() {
    return playing;
  }

  /// Plays to the next breakpoint or to the end. At the end, it starts again.
  public void playOrPause() {
    ViewState here = workspace.viewState().getValue();
    if (here == null || playing.get()) {
      pause();
      return;
    }
    findStops();
    if (here.moment().isEnd()) {
      workspace.pick(new Seek(0));
      if (stops.get(0)) {
        return;
      }
    }
    previousTick = 0;
    owed = 0;
    playing.set(true);
    timer.start();
  }

  public void pause() {
    playing.set(false);
    timer.stop();
  }

  public void seek(int step) {
    pause();
    workspace.pick(new Seek(step));
  }

  public void step(int steps) {
    at(here -> seek(here.moment().step() + steps));
  }

  /// Jumps to the nearest breakpoint in that direction, or else to the start or the end.
  public void toBreakpoint(boolean forward) {
    findStops();
    at(
        here -> {
          int step = here.moment().step();
          int stop = forward ? stops.nextSetBit(step + 1) : stops.previousSetBit(step - 1);
          seek(stop >= 0 ? stop : forward ? Integer.MAX_VALUE : 0);
        });
  }

  public void toDivergence() {
    at(
        here -> {
          Divergence divergence = here.playback().divergence();
          if (divergence != null) {
            seek(divergence.step());
            int call =
                divergence.otherCall() == Calls.NONE ? divergence.call() : divergence.otherCall();
            Trace trace = here.playback().trace();
            workspace.pick(
                Selection.ofCall(trace, call)
                    .on(Selection.ofCall(trace, divergence.call()).communicator()));
          }
        });
  }

  private void tick(long now) {
    double elapsed = previousTick == 0 ? 0 : (now - previousTick) / 1e9;
    previousTick = now;
    at(
        here -> {
          int last = here.playback().lastStep();
          owed += elapsed / Math.min(SLOWEST_STEP_SECONDS, WHOLE_SECONDS / Math.max(1, last));
          if (owed >= 1) {
            int stop = stops.nextSetBit(here.moment().step() + 1);
            int limit = stop < 0 ? last : stop;
            int step = Math.min(limit, here.moment().step() + (int) owed);
            owed %= 1;
            workspace.pick(new Seek(step));
            if (step == limit) {
              pause();
            }
          }
        });
  }

  private void findStops() {
    Script script = workspace.script().getValue();
    Set<Integer> lines = script == null ? Set.of() : script.breakpoints().get();
    at(here -> stops = Breakpoints.steps(here.playback(), lines));
  }

  private void at(Consumer<ViewState> action) {
    ViewState here = workspace.viewState().getValue();
    if (here != null) {
      action.accept(here);
    }
  }
}
