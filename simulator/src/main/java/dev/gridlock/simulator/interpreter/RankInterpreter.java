package dev.gridlock.simulator.interpreter;

import static java.util.Objects.requireNonNull;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.scenario.ScenarioException;
import dev.gridlock.simulator.scenario.code.Arithmetic;
import dev.gridlock.simulator.scenario.code.Instruction;
import dev.gridlock.simulator.scenario.code.Operand;
import dev.gridlock.simulator.scenario.code.Predefined;
import dev.gridlock.simulator.scenario.code.Routine;
import dev.gridlock.simulator.scenario.code.ValueException;
import dev.gridlock.simulator.scenario.code.Values;
import dev.gridlock.simulator.scenario.syntax.Constant;
import dev.gridlock.simulator.scenario.syntax.Operator;
import dev.gridlock.simulator.step.Step;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.Decisions;
import dev.gridlock.simulator.trace.InternTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// One rank's program as a state machine: it runs to the next [Step] and later resumes there.
final class RankInterpreter {

  private static final Predefined[] PREDEFINED = Predefined.values();

  final int rank;

  /// The rank's last decision.
  int path = Decisions.START;

  /// Whether the rank is blocked, and only goes on to show what it would call next.
  boolean planning;

  /// The `with group():` that it is inside, if any.
  @Nullable CallGroup group;

  /// What it passed to the host call that it is in.
  @Nullable Object offered;

  private final ScenarioPrograms run;
  private @Nullable Object[] stack;
  private CallStack frame;
  private int next;

  RankInterpreter(ScenarioPrograms run, int rank, CallStack top, int slots) {
    this.run = run;
    this.rank = rank;
    this.frame = top;
    this.stack = new Object[slots];
  }

  Step run() {
    while (true) {
      Instruction instruction = run.code[next++];
      Step step = execute(instruction);
      if (step != null) {
        return step;
      }
    }
  }

  private @Nullable Step execute(Instruction instruction) {
    switch (instruction.opcode()) {
      case MOVE -> write(instruction, read(instruction, 0));
      case NOT -> write(instruction, !Values.truth(read(instruction, 0)));
      case BINARY -> binary(instruction);
      case ATTRIBUTE ->
          write(
              instruction,
              Attributes.read(read(instruction, 0), (String) instruction.detail(), rank));
      case LIST -> write(instruction, list(instruction));
      case STORE_ITEM -> {
        List<Object> list = Values.changeable(read(instruction, 0));
        list.set(Arithmetic.position(list, read(instruction, 1)), read(instruction, 2));
      }
      case CHECK_LENGTH -> checkLength(read(instruction, 0), (Integer) instruction.detail());
      case JUMP -> {
        run.workLimit.spend(1);
        jump(instruction, true);
      }
      case JUMP_UNLESS -> jump(instruction, !holds(instruction));
      case JUMP_IF -> jump(instruction, holds(instruction));
      case DECIDE -> decide(instruction, Values.truth(read(instruction, 0)) ? 1 : 0);
      case DECIDE_ROUNDS -> decide(instruction, items(instruction).size());
      case NEXT_ITEM -> nextItem(instruction);
      case CALL -> call(instruction, (Routine) instruction.detail());
      case RETURN -> leave(read(instruction, 0));
      case BUILTIN -> {
        return builtin(instruction);
      }
      case BEGIN_GROUP -> run.communication.recorder.beginGroup(this);
      case LAUNCH_GROUP -> {
        return run.communication.recorder.launchGroup(this);
      }
      case AWAIT_GROUP -> {
        return run.communication.recorder.awaitGroup(this);
      }
      case NEXT_THREAD -> requireNonNull(run.memory).nextThread();
      case LAUNCH_KERNEL -> {
        return requireNonNull(run.memory).launch(this);
      }
      case EXIT -> {
        return run.communication.exit(this);
      }
    }
    return null;
  }

  private boolean holds(Instruction branch) {
    Object condition = read(branch, 0);
    report(condition, Constant.NONE);
    return Values.truth(condition);
  }

  /// Tells an exploration what the program looks at, since another order might change that.
  private void report(Object left, Object right) {
    if (run.listener != null) {
      run.listener.compared((Values.hash(left) * 31 + Values.hash(right)) * 31 + next);
    }
  }

  private void binary(Instruction instruction) {
    Operator operator = (Operator) instruction.detail();
    Object right = read(instruction, 1);
    Object result = Arithmetic.apply(operator, read(instruction, 0), right);
    if (operator.compares()) {
      report(read(instruction, 0), right);
    }
    if (operator != Operator.INDEX
        && (operator == Operator.IN ? right : result) instanceof List<?> walked) {
      run.workLimit.spend(walked.size());
    }
    write(instruction, result);
  }

  private List<Object> list(Instruction instruction) {
    List<Object> list = new ArrayList<>(instruction.inputs().length);
    for (int i = 0; i < instruction.inputs().length; i++) {
      list.add(read(instruction, i));
    }
    return list;
  }

  private static void checkLength(Object value, int length) {
    if (Values.list(value, "what is unpacked").size() != length) {
      throw Values.mustBe("what is unpacked", "a list of " + Words.count(length, "item"), value);
    }
  }

  private void jump(Instruction instruction, boolean taken) {
    if (taken) {
      next = ((Instruction.Target) instruction.detail()).index();
    }
  }

  private void decide(Instruction instruction, int outcome) {
    if (!planning) {
      path = run.decisions.after(path, (Integer) instruction.detail(), outcome);
    }
  }

  private List<Object> items(Instruction loop) {
    return Values.list(read(loop, 0), "what a loop runs over");
  }

  private void nextItem(Instruction instruction) {
    List<Object> items = items(instruction);
    long position = (Long) read(instruction, 1);
    jump(instruction, position >= items.size());
    if (position < items.size()) {
      stack[frame.base + instruction.input(1).slot()] = position + 1;
      write(instruction, items.get((int) position));
    }
  }

  private void call(Instruction instruction, Routine routine) {
    run.workLimit.spend(1);
    CallStack callee = frame.call(next - 1, routine);
    if (stack.length < callee.end()) {
      stack = Arrays.copyOf(stack, 2 * callee.end());
    }
    for (int i = 0; i < instruction.inputs().length; i++) {
      stack[callee.base + i] = read(instruction, i);
    }
    frame = callee;
    next = routine.entry();
  }

  private void leave(Object result) {
    Arrays.fill(stack, frame.base, frame.end(), null);
    next = frame.callIndex + 1;
    frame = requireNonNull(frame.caller);
    setResult(result);
  }

  private @Nullable Step builtin(Instruction instruction) {
    Arguments arguments = new Arguments(this, instruction);
    Object value = ValueBuiltins.apply(arguments, run.workLimit);
    if (value == null) {
      return run.communication.invoke(this, arguments);
    }
    write(instruction, value);
    return null;
  }

  Object read(Instruction instruction, int input) {
    Operand operand = instruction.input(input);
    Object value =
        operand.storage() == Operand.Storage.LOCAL
            ? stack[frame.base + operand.slot()]
            : outer(operand);
    if (value == null) {
      throw unset(operand);
    }
    return value;
  }

  private @Nullable Object outer(Operand operand) {
    Operand.Storage storage = operand.storage();
    if (storage == Operand.Storage.GLOBAL) {
      return stack[operand.slot()];
    }
    if (storage == Operand.Storage.CONSTANT) {
      return operand.constant();
    }
    return storage == Operand.Storage.PARAMETER
        ? run.parameters.get(operand.slot())
        : predefined(PREDEFINED[operand.slot()]);
  }

  private static ValueException unset(Operand operand) {
    return new ValueException(
        "`" + operand.name() + "` is used before it has a value",
        operand.storage() == Operand.Storage.LOCAL
            ? "to use the top level's variable, start the function with `global "
                + operand.name()
                + "`"
            : "assign it on every path that leads here");
  }

  private Object predefined(Predefined name) {
    return switch (name) {
      case RANK -> (long) rank;
      case WORLD -> run.communicatorFactory.world();
      case NODE -> run.communicatorFactory.node(rank);
      case DOMAIN -> run.communicatorFactory.domain(rank);
      case GRID -> run.communicatorFactory.grid();
    };
  }

  private void write(Instruction instruction, Object value) {
    Operand output = instruction.output();
    stack[output.storage() == Operand.Storage.GLOBAL ? output.slot() : frame.base + output.slot()] =
        value;
  }

  /// The instruction that the rank is at.
  Instruction instruction() {
    return run.code[next - 1];
  }

  /// Sets what the call that the rank is at returns.
  void setResult(Object value) {
    write(instruction(), value);
  }

  /// Makes the rank run its current instruction again when it resumes.
  void repeat() {
    next--;
  }

  void startPlanning() {
    planning = true;
    if (offered != null) {
      setResult(Constant.UNKNOWN);
    }
  }

  /// The number of the site that the rank is at, with its callers.
  int site(InternTable<CallSite> sites) {
    return frame.site(next - 1, sites);
  }

  ScenarioException mistake(ValueException e) {
    return new ScenarioException(
        instruction().at(), e.problem() + " (on rank " + rank + ")", e.help());
  }

  /// The globals and the current function's variables that have a value.
  Map<String, Object> variables() {
    Map<String, Object> values = new LinkedHashMap<>();
    collect(run.setup.scenario().program().main(), 0, values);
    collect(frame.routine, frame.base, values);
    return values;
  }

  private void collect(Routine routine, int first, Map<String, Object> values) {
    List<String> names = routine.variables();
    for (int slot = 0; slot < names.size(); slot++) {
      Object value = stack[first + slot];
      if (value != null) {
        values.put(names.get(slot), value);
      }
    }
  }
}
