package dev.gridlock.simulator.scenario.code;

import dev.gridlock.simulator.layout.LayoutChoices;
import dev.gridlock.simulator.trace.Decisions;
import java.util.HashMap;
import java.util.List;
import java.util.function.Predicate;

/// A scenario's instructions and declarations.
public record Program(
    List<Instruction> code,
    Routine main,
    List<Decisions.Branch> branches,
    LayoutChoices layout,
    List<Parameter> parameters) {
  /// Whether a built-in call that passes the test stands anywhere in it.
  private boolean calls(Predicate<Builtin> test) {
    return code.stream()
        .anyMatch(
            step ->
                step.detail() instanceof Instruction.Invocation call && test.test(call.builtin()));
  }

  public boolean usesTeams() {
    return calls(
        builtin ->
            builtin == Builtin.NVSHMEM_INIT
                || builtin == Builtin.SPLIT_STRIDED
                || builtin == Builtin.SPLIT_2D);
  }

  public boolean usesMemory() {
    return calls(Builtin::isOnMemory);
  }

  /// The stack that a rank needs if no function calls itself.
  public int usualSlots() {
    return main.deepest(new HashMap<>(), 0);
  }
}
