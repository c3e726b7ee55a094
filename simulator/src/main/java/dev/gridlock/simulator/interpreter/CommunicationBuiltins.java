package dev.gridlock.simulator.interpreter;

import dev.gridlock.simulator.scenario.code.Builtin;
import dev.gridlock.simulator.scenario.code.ValueException;
import dev.gridlock.simulator.scenario.code.Values;
import dev.gridlock.simulator.scenario.syntax.Constant;
import dev.gridlock.simulator.step.Recording;
import dev.gridlock.simulator.step.Step;
import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.InternTable;
import dev.gridlock.simulator.trace.Observation;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.Signature;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import it.unimi.dsi.fastutil.ints.IntOpenHashSet;
import it.unimi.dsi.fastutil.ints.IntSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/// The built-in calls that communicate or wait. Each returns the rank's next step, or null if the
/// rank simply goes on.
final class CommunicationBuiltins {
  private static final long MAX_COMPUTE_NANOS = TimeUnit.DAYS.toNanos(1);

  final CallRecorder recorder;
  private final Recording recording;
  private final CommunicatorFactory communicatorFactory;
  private final HostResults results;
  private final InternTable<Object> streams = new InternTable<>();

  private final @Nullable NvshmemTeams teams;
  private final @Nullable MemoryBuiltins memory;

  CommunicationBuiltins(CallRecorder recorder, ScenarioPrograms run) {
    this.recorder = recorder;
    this.recording = run.recording;
    this.communicatorFactory = run.communicatorFactory;
    this.results = run.results;
    this.teams = run.teams;
    this.memory = run.memory;
    streams.intern(0L);
  }

  @Nullable Step invoke(RankInterpreter interpreter, Arguments arguments) {
    interpreter.offered = null;
    interpreter.setResult(Constant.NONE);
    if (memory != null) {
      if (arguments.builtin().isOnMemory()) {
        return memory.invoke(interpreter, arguments);
      }
      memory.checkOutside(arguments.builtin());
    }
    return switch (arguments.builtin()) {
      case ALLOCATE ->
          new Step.Compute(recorder.local(interpreter, SignatureReader.allocation(arguments)), 0);
      case COMPUTE ->
          new Step.Compute(
              recorder.local(interpreter, SignatureReader.work(arguments)), duration(arguments));
      case FAIL ->
          fail(
              interpreter,
              arguments.find("message") instanceof String message
                  ? "failed: " + message
                  : "failed");
      case SYNC -> sync(interpreter, arguments);
      case WAIT -> waitFor(interpreter, arguments.first());
      case NVSHMEM_INIT -> on(communicatorFactory.world(), interpreter, arguments);
      case NCCL_INIT -> on(arguments.first(), interpreter, arguments);
      default -> on(arguments.owner(), interpreter, arguments);
    };
  }

  private @Nullable Step on(Object owner, RankInterpreter interpreter, Arguments arguments) {
    if (owner == Constant.UNKNOWN) {
      interpreter.setResult(owner);
      return null;
    }
    CommunicatorValue comm = comm(owner, interpreter, arguments);
    if (teams != null) {
      teams.check(arguments.builtin(), comm);
    }
    return switch (arguments.builtin()) {
      case AMONG -> among(interpreter, comm, comm(arguments.first(), interpreter, arguments));
      case DESTROY -> destroy(interpreter, comm);
      case SEND, ISEND -> message(Operation.SEND, interpreter, comm, arguments);
      case RECV, IRECV -> message(Operation.RECV, interpreter, comm, arguments);
      default ->
          communicate(arguments.builtin().operation(), interpreter, comm, Calls.NONE, arguments);
    };
  }

  private static CommunicatorValue comm(
      Object value, RankInterpreter interpreter, Arguments arguments) {
    if (!(value instanceof CommunicatorValue comm)) {
      throw new ValueException(
          "`"
              + arguments.builtin()
              + "` needs a communicator, not "
              + Values.show(Values.known(value)));
    }
    comm.checkUsableBy(interpreter.rank);
    return comm;
  }

  private @Nullable Step among(
      RankInterpreter interpreter, CommunicatorValue carrier, CommunicatorValue group) {
    if (carrier.communicator.kind() != Communicator.Kind.DEVICE) {
      throw new ValueException(
          "`among` needs an NCCL communicator before the dot", "make one with nccl_init");
    }
    interpreter.setResult(communicatorFactory.subset(carrier, group));
    return null;
  }

  /// It waits for the rank's own calls on the communicator, but not for the other members.
  private Step destroy(RankInterpreter interpreter, CommunicatorValue comm) {
    comm.destroy(interpreter.rank);
    if (teams != null && !interpreter.planning) {
      teams.destroy(comm, interpreter.rank);
    }
    IntList own =
        recording.pending(
            interpreter.rank,
            call -> {
              int number = recording.calls.communicator(call);
              Communicator used = recording.communicators.get(number);
              return number == comm.number
                  || (used.kind() == Communicator.Kind.SUBSET && used.parent() == comm.number);
            });
    return recorder.await(interpreter, Operation.DESTROY, comm.number, own);
  }

  private @Nullable Step message(
      Operation operation,
      RankInterpreter interpreter,
      CommunicatorValue comm,
      Arguments arguments) {
    Object peer = arguments.first();
    if (peer == Constant.NONE) {
      return null;
    }
    if (peer != Constant.ANY) {
      int member = SignatureReader.member(comm, arguments.number("peer", 0), "peer");
      return communicate(operation, interpreter, comm, comm.members().get(member), arguments);
    }
    if (operation == Operation.SEND || !comm.isHost()) {
      throw new ValueException("only a receive on a host communicator can take ANY");
    }
    return communicate(operation, interpreter, comm, Calls.ANY_SOURCE, arguments);
  }

  private @Nullable Step communicate(
      Operation operation,
      RankInterpreter interpreter,
      CommunicatorValue comm,
      int peer,
      Arguments arguments) {
    Signature signature = SignatureReader.of(operation, comm, arguments);
    int lane = lane(operation, interpreter, comm, arguments);
    Object offered = HostResults.offer(operation, comm, arguments);
    Fault.Kind fault = recorder.faultAt(interpreter, signature);
    if (fault == Fault.Kind.SIZE) {
      signature = SignatureReader.resized(signature);
    } else if (fault != null) {
      return misbehave(fault, interpreter, operation, arguments);
    }
    int call = recorder.make(interpreter, comm.number, signature, lane, peer);
    if (lane == Calls.REQUEST) {
      interpreter.setResult(
          results.request(call, operation == Operation.RECV ? Constant.UNKNOWN : offered));
    } else if (lane == Calls.HOST) {
      interpreter.offered = offered;
      if (interpreter.planning) {
        interpreter.setResult(Constant.UNKNOWN);
      }
    } else {
      interpreter.setResult(Request.QUEUED);
    }
    return interpreter.group != null ? null : new Step.Issue(call, call + 1);
  }

  private int lane(
      Operation operation,
      RankInterpreter interpreter,
      CommunicatorValue comm,
      Arguments arguments) {
    boolean request = arguments.builtin() == Builtin.ISEND || arguments.builtin() == Builtin.IRECV;
    if (operation.createsCommunicator()) {
      return Calls.HOST;
    }
    if (!comm.isHost()) {
      if (request) {
        throw new ValueException(
            "NCCL has no `" + arguments.builtin() + "`",
            "its send and recv already return at once; fuse them in `with group():`");
      }
      return stream(arguments.find("stream"));
    }
    if (arguments.find("stream") != null) {
      throw new ValueException(
          "`" + comm.communicator.name() + "` is a host communicator, which uses no stream",
          "make an NCCL communicator with nccl_init");
    }
    return request
            || (interpreter.group != null && operation.role() == Operation.Role.POINT_TO_POINT)
        ? Calls.REQUEST
        : Calls.HOST;
  }

  private int stream(@Nullable Object name) {
    if (name != null && !(name instanceof Long || name instanceof String)) {
      throw Values.mustBe("`stream`", "a number or a name", name);
    }
    return Calls.STREAM + (name == null ? 0 : streams.intern(name));
  }

  @Nullable Step misbehave(
      Fault.Kind fault, RankInterpreter interpreter, Operation operation, Arguments arguments) {
    if (fault == Fault.Kind.SKIP) {
      interpreter.setResult(
          operation.createsCommunicator()
              ? Constant.UNKNOWN
              : Objects.requireNonNullElse(arguments.find("value"), Constant.NONE));
      return null;
    }
    if (fault == Fault.Kind.DIE) {
      return fail(interpreter, "was killed by an injected fault");
    }
    recording.observe(
        Observation.Kind.STACK,
        interpreter.rank,
        "",
        "stalled by an injected fault",
        recorder.site(interpreter));
    return new Step.Stall();
  }

  private Step fail(RankInterpreter interpreter, String reason) {
    interpreter.group = null;
    int call = recorder.local(interpreter, Operation.FAIL, Communicator.NONE);
    if (interpreter.planning) {
      return new Step.Exit(true);
    }
    recording.calls.complete(call, recording.now);
    return recording.die(interpreter.rank, reason, recorder.site(interpreter));
  }

  private static long duration(Arguments arguments) {
    double nanos =
        arguments.natural("seconds", 0) * 1e9
            + arguments.natural("ms", 0) * 1e6
            + arguments.natural("us", 0) * 1e3;
    if (nanos > MAX_COMPUTE_NANOS) {
      throw new ValueException("`compute` can last at most a day");
    }
    return (long) nanos;
  }

  private Step sync(RankInterpreter interpreter, Arguments arguments) {
    Object name = arguments.find("stream");
    int lane = stream(name);
    Calls calls = recording.calls;
    return recorder.await(
        interpreter,
        name == null ? Signature.of(Operation.SYNC) : Signature.tagged(Operation.SYNC, lane, null),
        Communicator.NONE,
        recording.pending(
            interpreter.rank,
            call -> name == null ? calls.lane(call) >= Calls.STREAM : calls.lane(call) == lane));
  }

  /// Blocks first if it must, and then runs again to return the received values.
  private @Nullable Step waitFor(RankInterpreter interpreter, Object given) {
    List<?> items = given instanceof List<?> list ? list : List.of(given);
    IntList pending = new IntArrayList();
    IntSet seen = new IntOpenHashSet();
    List<Object> values = new ArrayList<>();
    for (Object item : items) {
      if (item == Request.QUEUED) {
        throw new ValueException(
            "`wait` takes what `isend` or `irecv` returns, not an NCCL call",
            "`sync()` waits for the calls on streams");
      }
      if (!(item instanceof Request) && item != Constant.NONE) {
        throw Values.mustBe("what `wait` is given", "a request or a list of them", item);
      }
      if (item instanceof Request request && !request.acknowledged) {
        request.acknowledged = true;
        recorder.acknowledge(interpreter, request.call);
      }
      values.add(item instanceof Request request ? request.value : item);
      if (item instanceof Request request
          && recording.calls.state(request.call) == CallState.PENDING
          && seen.add(request.call)) {
        pending.add(request.call);
      }
    }
    interpreter.setResult(given instanceof List ? values : values.getFirst());
    if (pending.isEmpty() || interpreter.planning) {
      return null;
    }
    Step step = recorder.await(interpreter, Operation.WAIT, Communicator.NONE, pending);
    interpreter.repeat();
    return step;
  }

  /// A rank has not finished until its streams and requests have.
  Step exit(RankInterpreter interpreter) {
    IntList pending = recording.pending(interpreter.rank, _ -> true);
    if (interpreter.planning) {
      recorder.local(interpreter, Operation.EXIT, Communicator.NONE);
    } else if (!pending.isEmpty()) {
      interpreter.offered = null;
      Step step = recorder.await(interpreter, Operation.EXIT, Communicator.NONE, pending);
      interpreter.repeat();
      return step;
    }
    return new Step.Exit(false);
  }
}
