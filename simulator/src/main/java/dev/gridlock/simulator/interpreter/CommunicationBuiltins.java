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

  final CallRecorder maker;
  private final Recording recording;
  private final CommunicatorFactory handles;
  private final HostResults results;
  private final InternTable<Object> streams = new InternTable<>();

  private final @Nullable NvshmemTeams teams;
  private final @Nullable MemoryBuiltins signalling;

  CommunicationBuiltins(CallRecorder maker, ScenarioPrograms run) {
    this.maker = maker;
    this.recording = run.recording;
    this.handles = run.handles;
    this.results = run.results;
    this.teams = run.teams;
    this.signalling = run.signalling;
    streams.intern(0L);
  }

  @Nullable Step invoke(RankInterpreter machine, Arguments arguments) {
    machine.offered = null;
    machine.setResult(Constant.NONE);
    if (signalling != null) {
      if (arguments.builtin().isOnMemory()) {
        return signalling.invoke(machine, arguments);
      }
      signalling.checkOutside(arguments.builtin());
    }
    return switch (arguments.builtin()) {
      case ALLOCATE ->
          new Step.Compute(maker.local(machine, SignatureReader.allocation(arguments)), 0);
      case COMPUTE ->
          new Step.Compute(
              maker.local(machine, SignatureReader.work(arguments)), duration(arguments));
      case FAIL ->
          fail(
              machine,
              arguments.find("message") instanceof String message
                  ? "failed: " + message
                  : "failed");
      case SYNC -> sync(machine, arguments);
      case WAIT -> waitFor(machine, arguments.first());
      case NVSHMEM_INIT -> on(handles.world(), machine, arguments);
      case NCCL_INIT -> on(arguments.first(), machine, arguments);
      default -> on(arguments.owner(), machine, arguments);
    };
  }

  private @Nullable Step on(Object owner, RankInterpreter machine, Arguments arguments) {
    if (owner == Constant.UNKNOWN) {
      machine.setResult(owner);
      return null;
    }
    CommunicatorValue handle = handle(owner, machine, arguments);
    if (teams != null) {
      teams.check(arguments.builtin(), handle);
    }
    return switch (arguments.builtin()) {
      case AMONG -> among(machine, handle, handle(arguments.first(), machine, arguments));
      case DESTROY -> destroy(machine, handle);
      case SEND, ISEND -> message(Operation.SEND, machine, handle, arguments);
      case RECV, IRECV -> message(Operation.RECV, machine, handle, arguments);
      default ->
          communicate(arguments.builtin().operation(), machine, handle, Calls.NONE, arguments);
    };
  }

  private static CommunicatorValue handle(
      Object value, RankInterpreter machine, Arguments arguments) {
    if (!(value instanceof CommunicatorValue handle)) {
      throw new ValueException(
          "`"
              + arguments.builtin()
              + "` needs a communicator, not "
              + Values.show(Values.known(value)));
    }
    handle.checkUsableBy(machine.rank);
    return handle;
  }

  private @Nullable Step among(
      RankInterpreter machine, CommunicatorValue carrier, CommunicatorValue group) {
    if (carrier.communicator.kind() != Communicator.Kind.DEVICE) {
      throw new ValueException(
          "`among` needs an NCCL communicator before the dot", "make one with nccl_init");
    }
    machine.setResult(handles.subset(carrier, group));
    return null;
  }

  /// It waits for the rank's own calls on the communicator, but not for the other members.
  private Step destroy(RankInterpreter machine, CommunicatorValue handle) {
    handle.destroy(machine.rank);
    if (teams != null && !machine.planning) {
      teams.destroy(handle, machine.rank);
    }
    IntList own =
        recording.pending(
            machine.rank,
            call -> {
              int number = recording.calls.communicator(call);
              Communicator used = recording.communicators.get(number);
              return number == handle.number
                  || (used.kind() == Communicator.Kind.SUBSET && used.parent() == handle.number);
            });
    return maker.await(machine, Operation.DESTROY, handle.number, own);
  }

  private @Nullable Step message(
      Operation operation, RankInterpreter machine, CommunicatorValue handle, Arguments arguments) {
    Object peer = arguments.first();
    if (peer == Constant.NONE) {
      return null;
    }
    if (peer != Constant.ANY) {
      int member = SignatureReader.member(handle, arguments.number("peer", 0), "peer");
      return communicate(operation, machine, handle, handle.members().get(member), arguments);
    }
    if (operation == Operation.SEND || !handle.isHost()) {
      throw new ValueException("only a receive on a host communicator can take ANY");
    }
    return communicate(operation, machine, handle, Calls.ANY_SOURCE, arguments);
  }

  private @Nullable Step communicate(
      Operation operation,
      RankInterpreter machine,
      CommunicatorValue handle,
      int peer,
      Arguments arguments) {
    Signature signature = SignatureReader.of(operation, handle, arguments);
    int lane = lane(operation, machine, handle, arguments);
    Object offered = HostResults.offer(operation, handle, arguments);
    Fault.Kind fault = maker.faultAt(machine, signature);
    if (fault == Fault.Kind.SIZE) {
      signature = SignatureReader.resized(signature);
    } else if (fault != null) {
      return misbehave(fault, machine, operation, arguments);
    }
    int call = maker.make(machine, handle.number, signature, lane, peer);
    if (lane == Calls.REQUEST) {
      machine.setResult(
          results.request(call, operation == Operation.RECV ? Constant.UNKNOWN : offered));
    } else if (lane == Calls.HOST) {
      machine.offered = offered;
      if (machine.planning) {
        machine.setResult(Constant.UNKNOWN);
      }
    }
    return machine.group != null ? null : new Step.Issue(call, call + 1);
  }

  private int lane(
      Operation operation, RankInterpreter machine, CommunicatorValue handle, Arguments arguments) {
    boolean request = arguments.builtin() == Builtin.ISEND || arguments.builtin() == Builtin.IRECV;
    if (operation.createsCommunicator()) {
      return Calls.HOST;
    }
    if (!handle.isHost()) {
      if (request) {
        throw new ValueException(
            "NCCL has no `" + arguments.builtin() + "`",
            "its send and recv already return at once; fuse them in `with group():`");
      }
      return stream(arguments.find("stream"));
    }
    if (arguments.find("stream") != null) {
      throw new ValueException(
          "`" + handle.communicator.name() + "` is a host communicator, which uses no stream",
          "make an NCCL communicator with nccl_init");
    }
    return request || (machine.group != null && operation.role() == Operation.Role.POINT_TO_POINT)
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
      Fault.Kind fault, RankInterpreter machine, Operation operation, Arguments arguments) {
    if (fault == Fault.Kind.SKIP) {
      machine.setResult(
          operation.createsCommunicator()
              ? Constant.UNKNOWN
              : Objects.requireNonNullElse(arguments.find("value"), Constant.NONE));
      return null;
    }
    if (fault == Fault.Kind.DIE) {
      return fail(machine, "was killed by an injected fault");
    }
    recording.observe(
        Observation.Kind.STACK,
        machine.rank,
        "",
        "stalled by an injected fault",
        maker.site(machine));
    return new Step.Stall();
  }

  private Step fail(RankInterpreter machine, String reason) {
    machine.group = null;
    int call = maker.local(machine, Operation.FAIL, Communicator.NONE);
    if (machine.planning) {
      return new Step.Exit(true);
    }
    recording.calls.complete(call, recording.now);
    return recording.die(machine.rank, reason, maker.site(machine));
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

  private Step sync(RankInterpreter machine, Arguments arguments) {
    Object name = arguments.find("stream");
    int lane = stream(name);
    Calls calls = recording.calls;
    return maker.await(
        machine,
        name == null ? Signature.of(Operation.SYNC) : Signature.tagged(Operation.SYNC, lane, null),
        Communicator.NONE,
        recording.pending(
            machine.rank,
            call -> name == null ? calls.lane(call) >= Calls.STREAM : calls.lane(call) == lane));
  }

  /// Blocks first if it must, and then runs again to return the received values.
  private @Nullable Step waitFor(RankInterpreter machine, Object given) {
    List<?> items = given instanceof List<?> list ? list : List.of(given);
    IntList pending = new IntArrayList();
    IntSet seen = new IntOpenHashSet();
    List<Object> values = new ArrayList<>();
    for (Object item : items) {
      if (!(item instanceof Request) && item != Constant.NONE) {
        throw Values.mustBe("what `wait` is given", "a request or a list of them", item);
      }
      if (item instanceof Request request && !request.acknowledged) {
        request.acknowledged = true;
        maker.acknowledge(machine, request.call);
      }
      values.add(item instanceof Request request ? request.value : item);
      if (item instanceof Request request
          && recording.calls.state(request.call) == CallState.PENDING
          && seen.add(request.call)) {
        pending.add(request.call);
      }
    }
    machine.setResult(given instanceof List ? values : values.getFirst());
    if (pending.isEmpty() || machine.planning) {
      return null;
    }
    Step step = maker.await(machine, Operation.WAIT, Communicator.NONE, pending);
    machine.repeat();
    return step;
  }

  /// A rank has not finished until its streams and requests have.
  Step exit(RankInterpreter machine) {
    IntList pending = recording.pending(machine.rank, _ -> true);
    if (machine.planning) {
      maker.local(machine, Operation.EXIT, Communicator.NONE);
    } else if (!pending.isEmpty()) {
      machine.offered = null;
      Step step = maker.await(machine, Operation.EXIT, Communicator.NONE, pending);
      machine.repeat();
      return step;
    }
    return new Step.Exit(false);
  }
}
