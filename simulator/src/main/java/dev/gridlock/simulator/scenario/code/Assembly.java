package dev.gridlock.simulator.scenario.code;

import dev.gridlock.simulator.scenario.syntax.Constant;
import dev.gridlock.simulator.trace.Decisions;
import dev.gridlock.simulator.trace.Location;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The instructions and branches compiled so far.
final class Assembly {
  final List<Instruction> code = new ArrayList<>();
  final List<Decisions.Branch> branches = new ArrayList<>();

  /// Returns `output`.
  Operand emit(
      Instruction.Opcode opcode, Operand output, Object detail, Location at, Operand... inputs) {
    return emit(opcode, output, detail, at, Arrays.<@Nullable Operand>asList(inputs));
  }

  Operand emit(
      Instruction.Opcode opcode,
      Operand output,
      Object detail,
      Location at,
      List<@Nullable Operand> inputs) {
    code.add(new Instruction(opcode, output, inputs.toArray(new Operand[0]), detail, at));
    return output;
  }

  /// An instruction with neither output nor detail.
  void act(Instruction.Opcode opcode, Location at, Operand... inputs) {
    emit(opcode, Operand.NONE, Constant.NONE, at, inputs);
  }

  Operand move(Operand to, Operand from, Location at) {
    return to.equals(from) ? to : emit(Instruction.Opcode.MOVE, to, Constant.NONE, at, from);
  }

  /// A jump to a place that comes later.
  Instruction.Target jump(Instruction.Opcode opcode, Location at, Operand... inputs) {
    Instruction.Target target = new Instruction.Target();
    emit(opcode, Operand.NONE, target, at, inputs);
    return target;
  }

  void jumpTo(Instruction.Target target, Location at) {
    emit(Instruction.Opcode.JUMP, Operand.NONE, target, at);
  }

  /// Makes the target point at the next instruction.
  Instruction.Target place(Instruction.Target target) {
    target.index = code.size();
    return target;
  }

  /// Records which way each rank goes, so that a report can show where ranks parted.
  void decide(Operand value, Decisions.Branch branch) {
    emit(
        branch.loop() ? Instruction.Opcode.DECIDE_ROUNDS : Instruction.Opcode.DECIDE,
        Operand.NONE,
        branches.size(),
        branch.location(),
        value);
    branches.add(branch);
  }
}
