package dev.gridlock.simulator.interpreter;

import static java.util.Objects.requireNonNull;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.scenario.code.Builtin;
import dev.gridlock.simulator.scenario.code.Instruction;
import dev.gridlock.simulator.scenario.code.ValueException;
import dev.gridlock.simulator.scenario.code.Values;
import dev.gridlock.simulator.scenario.syntax.Constant;
import dev.gridlock.simulator.step.Step;
import dev.gridlock.simulator.trace.Access;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.SignalLine;
import dev.gridlock.simulator.trace.Signature;
import dev.gridlock.simulator.trace.Strength;
import dev.gridlock.simulator.trace.Strength.Reach;
import dev.gridlock.simulator.trace.Strength.Semantics;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/// The built-in calls on GPU memory: buffers, semaphores, fences, barriers and `kernel`.
///
/// In the trace, each buffer and semaphore is a communicator of all ranks, which gives it its name.
final class MemoryBuiltins {
  /// What `buffer()` and `semaphore()` return. All ranks share the one object.
  private record Symmetric(Builtin kind, int number, String name) {
    @Override
    public String toString() {
      return "the " + kind + " `" + name + "`";
    }
  }

  private record Turn(int site, int number) {}

  private static final int MOST_BLOCKS = 1 << 16;
  private static final int MOST_THREADS = 1 << 10;
  private static final int MOST_COUNT = 1 << 30;
  private static final List<String> SCOPES =
      List.of("block", "gpu", "system", "cta", "device", "sys");

  final KernelScheduler kernels;
  private final ScenarioPrograms run;
  private final Map<Turn, Symmetric> declared = new HashMap<>();
  private final Map<Turn, Integer> declarationsOfRank = new HashMap<>();

  /// The kernel whose loop is running. No rank is interrupted in one.
  private @Nullable KernelLaunch open;

  /// What the open kernel's latest thread has waited for.
  private final Map<SignalLine, Integer> awaited = new HashMap<>();

  private int openTasks;

  MemoryBuiltins(ScenarioPrograms run) {
    this.run = run;
    this.kernels = new KernelScheduler(run.recording);
  }

  /// Refuses a call of the host inside a kernel.
  void checkOutside(Builtin builtin) {
    if (open != null) {
      throw new ValueException(
          "`" + builtin + "` cannot stand in a kernel",
          "its threads can put, read, signal, wait, fence, and meet in block and grid barriers");
    }
  }

  /// Forgets a kernel whose loop was left by a fault or at the end of a plan.
  void abandon() {
    open = null;
  }

  @Nullable Step invoke(RankInterpreter interpreter, Arguments arguments) {
    Builtin builtin = arguments.builtin();
    if (interpreter.group != null) {
      throw new ValueException("`" + builtin + "` cannot stand in a group");
    }
    switch (builtin) {
      case BUFFER, SEMAPHORE -> interpreter.setResult(declare(interpreter, arguments));
      case KERNEL -> interpreter.setResult(open(interpreter, arguments));
      default -> {
        return access(builtin.operation(), interpreter, arguments);
      }
    }
    return null;
  }

  /// As with a symmetric allocation, each rank's nth call at one place gives the same memory.
  private Symmetric declare(RankInterpreter interpreter, Arguments arguments) {
    checkOutside(arguments.builtin());
    int site = interpreter.site(run.recording.calls.sites());
    int nth = declarationsOfRank.merge(new Turn(site, interpreter.rank), 1, Integer::sum);
    run.workLimit.spendCall(interpreter.rank, declared.size());
    return declared.computeIfAbsent(
        new Turn(site, nth),
        _ -> {
          String name = ((Instruction.Invocation) arguments.instruction().detail()).resultName();
          name = name.isEmpty() ? arguments.builtin().toString() : name;
          CommunicatorValue world = run.communicatorFactory.world();
          int number =
              run.communicatorFactory.create(
                      name, Communicator.Kind.HOST, world.members(), Communicator.NONE)
                  .number;
          kernels.declare(
              number, arguments.has("start") ? arguments.within("start", 0, MOST_COUNT) : 0);
          return new Symmetric(arguments.builtin(), number, name);
        });
  }

  /// Returns what the loop runs over: the blocks or, with `threads`, pairs of block and thread.
  private List<Object> open(RankInterpreter interpreter, Arguments arguments) {
    checkOutside(Builtin.KERNEL);
    int blocks = arguments.has("blocks") ? arguments.within("blocks", 1, MOST_BLOCKS) : 1;
    boolean pairs = arguments.has("threads");
    int threads = pairs ? arguments.within("threads", 1, MOST_THREADS) : 1;
    if (blocks * threads > MOST_BLOCKS) {
      throw new ValueException(
          "a kernel can have at most " + Words.count(MOST_BLOCKS, "thread") + " in all",
          "a few threads of each kind show the same faults as all of them");
    }
    open = KernelLaunch.of(interpreter.rank, blocks, threads);
    openTasks = 0;
    return LongStream.range(0, (long) blocks * threads)
        .<Object>mapToObj(n -> pairs ? List.of(n / threads, n % threads) : (Object) n)
        .toList();
  }

  void nextThread() {
    requireNonNull(open).addThread();
    awaited.clear();
  }

  /// The kernel starts when the rank's first stream has drained, and the host waits for its end.
  Step launch(RankInterpreter interpreter) {
    KernelLaunch kernel = requireNonNull(open);
    open = null;
    Step start =
        run.communication.recorder.await(
            interpreter,
            Signature.tagged(
                Operation.KERNEL, 0, new Access(Strength.NONE, kernel.blocks, kernel.threads)),
            Communicator.NONE,
            run.recording.pending(
                interpreter.rank, call -> run.recording.calls.lane(call) == Calls.STREAM));
    start(interpreter, kernel);
    return start;
  }

  private void start(RankInterpreter interpreter, KernelLaunch kernel) {
    kernels.launch(kernel);
    if (interpreter.planning) {
      kernels.plan(interpreter.rank);
    }
  }

  private @Nullable Step access(
      Operation operation, RankInterpreter interpreter, Arguments arguments) {
    boolean barrier = operation == Operation.BLOCK_BARRIER || operation == Operation.GRID_BARRIER;
    if (barrier && open == null) {
      throw new ValueException(
          "`" + operation + "` stands outside a kernel",
          "write it inside `for block, thread in kernel(blocks=2, threads=2):`");
    }
    int memory = barrier || operation == Operation.FENCE ? Communicator.NONE : memory(arguments);
    if (arguments.find("peer") == Constant.NONE) {
      return null;
    }
    int peer =
        arguments.has("peer")
            ? arguments.within("peer", 0, run.setup.layout().ranks() - 1)
            : memory == Communicator.NONE ? Calls.NONE : interpreter.rank;
    int index = arguments.has("index") ? arguments.within("index", 0, Integer.MAX_VALUE) : 0;
    KernelLaunch kernel = open == null ? KernelLaunch.outside(interpreter.rank) : open;
    KernelLaunch.Strand strand = kernel.strands.getLast();
    Signature signature =
        Signature.tagged(
            operation,
            index,
            new Access(strength(operation, arguments), strand.block, strand.thread));
    Fault.Kind fault = run.communication.recorder.faultAt(interpreter, signature);
    if (fault != null) {
      return run.communication.misbehave(fault, interpreter, operation, arguments);
    }
    if (open == null) {
      awaited.clear();
      openTasks = 0;
    }
    if (interpreter.planning) {
      run.workLimit.spend(1);
    } else {
      run.workLimit.spendCall(
          interpreter.rank, run.recording.calls.size() + kernels.queued() + openTasks++);
    }
    strand.tasks.add(
        new KernelLaunch.Task(
            memory,
            signature,
            interpreter.site(run.recording.calls.sites()),
            peer,
            operation == Operation.WAIT_SIGNAL
                ? until(SignalLine.of(memory, signature, interpreter.rank, peer), arguments)
                : 0,
            interpreter.path));
    if (open != null) {
      return null;
    }
    start(interpreter, kernel);
    return interpreter.planning ? new Step.Spin() : kernels.step(interpreter.rank);
  }

  /// By default, one more than this thread or an earlier kernel has waited for.
  private int until(SignalLine counter, Arguments arguments) {
    int before = awaited.getOrDefault(counter, kernels.awaited(counter));
    int until = arguments.has("until") ? arguments.within("until", 1, MOST_COUNT) : before + 1;
    awaited.put(counter, Math.max(before, until));
    return until;
  }

  private static int memory(Arguments arguments) {
    Builtin builtin = arguments.builtin();
    Builtin kind =
        builtin == Builtin.PUT || builtin == Builtin.READ ? Builtin.BUFFER : Builtin.SEMAPHORE;
    if (arguments.owner() instanceof Symmetric memory && memory.kind == kind) {
      return memory.number;
    }
    throw new ValueException(
        "`%s` needs a %s, not %s"
            .formatted(builtin, kind, Values.show(Values.known(arguments.owner()))),
        arguments.owner() instanceof Request
            ? "for a request, write wait(request)"
            : "make one with " + kind + "()");
  }

  private static Strength strength(Operation operation, Arguments arguments) {
    // The first is the default. Nothing can rely on the order among seq_cst fences, so that is no
    // stronger here.
    List<String> orders =
        switch (operation) {
          case SIGNAL -> List.of("release", "relaxed", "seq_cst");
          case WAIT_SIGNAL -> List.of("acquire", "relaxed", "seq_cst");
          case FENCE -> List.of("acq_rel", "release", "acquire", "seq_cst");
          case GRID_BARRIER -> List.of("acq_rel", "relaxed");
          default -> List.of();
        };
    if (orders.isEmpty()) {
      return Strength.NONE;
    }
    String order = arguments.choice("order", orders, orders.getFirst());
    String scope =
        arguments.choice("scope", SCOPES, operation == Operation.GRID_BARRIER ? "gpu" : "system");
    return new Strength(
        Semantics.valueOf(
            (order.equals("seq_cst") ? orders.getFirst() : order).toUpperCase(Locale.ROOT)),
        switch (scope) {
          case "block", "cta" -> Reach.BLOCK;
          case "gpu", "device" -> Reach.GPU;
          default -> Reach.SYSTEM;
        });
  }
}
