package dev.gridlock.diagnostics.explain;

import dev.gridlock.diagnostics.stacks.FrameTable.Phase;
import dev.gridlock.diagnostics.stacks.StackPosition;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Location;
import dev.gridlock.simulator.trace.Operation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// Reads a rank's collectives as the steps of a training loop.
@SuppressWarnings("BadInstanceof") // It tests for null and names the value in one step.
final class TrainingSteps {
  private final Calls calls;
  private final boolean hasPythonFrames;
  private final Map<Integer, StackPosition> positions = new HashMap<>();

  TrainingSteps(Calls calls) {
    this.calls = calls;
    hasPythonFrames =
        calls.sites().values().stream().anyMatch(site -> site.location().file().endsWith(".py"));
  }

  @Nullable StackPosition position(int call) {
    CallSite stack = calls.stack(call);
    return stack == null
        ? null
        : positions.computeIfAbsent(
            calls.siteNumber(call), _ -> StackPosition.of(named(call, stack)));
  }

  /// A capture keeps only the user's line of Python, and not the frame of what that calls.
  private CallSite named(int call, CallSite stack) {
    return stack.caller() == null
            && calls.record(call) == null
            && !stack.isInLibrary()
            && stack.location().file().endsWith(".py")
        ? new CallSite(calls.operation(call).toString(), Location.of("", 0), stack)
        : stack;
  }

  Phase phase(int call) {
    StackPosition position = position(call);
    if (position != null) {
      return position.phase();
    }
    // On a GPU, DDP reduces gradients from a thread that runs no Python.
    return hasPythonFrames
            && calls.operation(call) == Operation.ALL_REDUCE
            && calls.signature(call).count() > 1
        ? Phase.BACKWARD
        : Phase.UNKNOWN;
  }

  boolean isFsdp(int call) {
    return position(call) instanceof StackPosition position && position.framework().equals("FSDP");
  }

  /// How many of the first calls are of this phase.
  int leading(List<Integer> some, Phase phase) {
    return (int) some.stream().takeWhile(call -> phase(call) == phase).count();
  }

  /// " in step 4 (counting from 1)" for what follows these calls, or nothing if they do not tell.
  String step(List<Integer> before) {
    if (before.isEmpty() || calls.sequence(before.getFirst()) > 1) {
      return "";
    }
    List<Integer> passes = new ArrayList<>();
    for (int at = 0; at < before.size(); at++) {
      int length = leading(before.subList(at, before.size()), Phase.BACKWARD);
      if (length > 0) {
        passes.add(length);
      }
      at += length;
    }
    List<Integer> gradients =
        before.stream().filter(call -> phase(call) == Phase.BACKWARD).toList();
    // Where no other call stands between two passes, only a single bucket lets them be counted.
    boolean oneBucket =
        passes.size() > 1
            && passes.getFirst() == 1
            && gradients.stream().map(calls::signature).distinct().count() == 1;
    boolean parted = passes.size() > 1 && passes.getLast().equals(passes.get(passes.size() - 2));
    return oneBucket || parted
        ? " in step " + ((oneBucket ? gradients : passes).size() + 1) + " (counting from 1)"
        : "";
  }
}
