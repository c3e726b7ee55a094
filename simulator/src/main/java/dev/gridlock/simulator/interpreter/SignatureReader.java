package dev.gridlock.simulator.interpreter;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.scenario.code.ValueException;
import dev.gridlock.simulator.scenario.code.Values;
import dev.gridlock.simulator.scenario.syntax.Constant;
import dev.gridlock.simulator.trace.Counts;
import dev.gridlock.simulator.trace.DataType;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.Signature;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Reads what a communication call's arguments say about its data.
final class SignatureReader {
  private static final List<String> TYPES =
      Stream.concat(
              Arrays.stream(DataType.values()).map(DataType::toString),
              Stream.of("complex64", "complex128"))
          .toList();
  private static final List<String> DEVICE_REDUCTIONS = List.of("sum", "prod", "min", "max");
  private static final List<String> HOST_REDUCTIONS =
      List.of("sum", "prod", "min", "max", "or", "and");

  private static final long MAX_ALLOCATION = 1L << 50;

  private SignatureReader() {}

  static Signature of(Operation operation, CommunicatorValue comm, Arguments arguments) {
    Signature given = asGiven(operation, comm, arguments);
    Counts counts = given.sends();
    return real(
        counts == null || operation == Operation.ALL_TO_ALL
            ? given
            : uneven(given, counts, comm.members().indexOf(arguments.interpreter().rank)));
  }

  /// A gather or scatter with a count for each member, as what this one sends and receives.
  private static Signature uneven(Signature call, Counts counts, int member) {
    int size = counts.size();
    long own = counts.get(member);
    Counts nothing = Counts.only(size, 0, 0);
    Counts ofRoot = member == call.root() ? counts : nothing;
    Counts withRoot = Counts.only(size, Math.max(0, call.root()), own);
    return switch (call.operation()) {
      case GATHER -> call.withData(call.count(), call.dtype(), withRoot, ofRoot);
      case SCATTER -> call.withData(call.count(), call.dtype(), ofRoot, withRoot);
      default ->
          call.withData(
              call.count(), call.dtype(), new Counts(List.of(new Counts.Run(size, own))), counts);
    };
  }

  /// As in PyTorch, a complex number travels as two real ones.
  private static Signature real(Signature call) {
    if (!call.dtype().startsWith("complex")) {
      return call;
    }
    try {
      return call.withData(
          call.count() == Signature.UNKNOWN ? call.count() : Math.multiplyExact(2, call.count()),
          (call.dtype().equals("complex64") ? DataType.FLOAT32 : DataType.FLOAT64).toString(),
          call.sends() == null ? null : call.sends().times(2),
          call.receives() == null ? null : call.receives().times(2));
    } catch (ArithmeticException _) {
      throw new ValueException("the size does not fit in 64 bits");
    }
  }

  private static Signature asGiven(
      Operation operation, CommunicatorValue comm, Arguments arguments) {
    if (operation.createsCommunicator() || operation == Operation.BARRIER) {
      return Signature.of(operation);
    }
    if (!comm.isHost() && arguments.find("value") != null) {
      throw new ValueException(
          "an NCCL call moves data on the GPU, and takes no value",
          "give its size by name, as in count=1024; for a value, use a host communicator");
    }
    Counts sends = counts(arguments, "counts", comm);
    if (sends != null && operation != Operation.ALL_TO_ALL && !comm.isHost()) {
      throw new ValueException(
          "NCCL has no uneven `" + operation + "`",
          "use a host communicator, or an uneven all_to_all");
    }
    if (sends != null && arguments.find("count") != null) {
      throw new ValueException("give `count` or `counts`, not both");
    }
    long count =
        sends != null
            ? Signature.UNKNOWN
            : arguments.natural("count", comm.isHost() ? Signature.UNKNOWN : 1);
    boolean sized = sends != null || count != Signature.UNKNOWN;
    List<String> parameters = arguments.builtin().parameters();
    return new Signature(
        operation,
        count,
        arguments.choice("dtype", TYPES, sized ? DataType.FLOAT32.toString() : ""),
        parameters.contains("op")
            ? arguments.choice("op", comm.isHost() ? HOST_REDUCTIONS : DEVICE_REDUCTIONS, "sum")
            : "",
        parameters.contains("root")
            ? member(comm, arguments.number("root", 0), "root")
            : Signature.UNKNOWN,
        tag(operation, comm, arguments),
        sends,
        counts(arguments, "recv_counts", comm));
  }

  static Signature allocation(Arguments arguments) {
    long count = arguments.natural("count", 0);
    if (count > MAX_ALLOCATION) {
      throw Values.mustBe("`count`", "at most " + Words.number(MAX_ALLOCATION), count);
    }
    return real(
        Signature.of(
            Operation.ALLOCATE,
            count,
            arguments.choice("dtype", TYPES, DataType.FLOAT32.toString())));
  }

  /// The amount of a `compute`, if it is not given as a time.
  static Signature work(Arguments arguments) {
    if (arguments.find("flops") != null && arguments.find("bytes") != null) {
      throw new ValueException("give `flops` or `bytes`, not both");
    }
    if (arguments.find("flops") != null) {
      return Signature.of(Operation.COMPUTE, arguments.natural("flops", 0), Signature.FLOPS);
    }
    return arguments.find("bytes") == null
        ? Signature.of(Operation.COMPUTE)
        : Signature.of(Operation.COMPUTE, arguments.natural("bytes", 0), "bytes");
  }

  /// Checks a position in the communicator.
  static int member(CommunicatorValue comm, long position, String what) {
    int size = comm.members().size();
    if (position < 0 || position >= size) {
      throw new ValueException(
          "the "
              + what
              + " "
              + position
              + " is outside `"
              + comm.communicator.name()
              + "`, whose members are 0 to "
              + (size - 1),
          "the " + what + " is a position in the communicator, not a job-wide rank");
    }
    return (int) position;
  }

  private static int tag(Operation operation, CommunicatorValue comm, Arguments arguments) {
    if (arguments.find("tag") == Constant.ANY && operation != Operation.SEND && comm.isHost()) {
      return Signature.ANY_TAG;
    }
    long tag = arguments.natural("tag", 0);
    if (tag != 0 && !comm.isHost()) {
      throw new ValueException("NCCL has no tags: its messages are matched in order");
    }
    if (tag > Integer.MAX_VALUE) {
      throw Values.mustBe("`tag`", "at most " + Integer.MAX_VALUE, tag);
    }
    return (int) tag;
  }

  private static @Nullable Counts counts(Arguments arguments, String name, CommunicatorValue comm) {
    Object given = arguments.find(name);
    if (given == null) {
      return null;
    }
    List<Object> items = perMember(given, name, comm);
    Counts counts =
        given instanceof SharesList shares
            ? shares.counts()
            : Counts.of(
                items.stream().mapToLong(item -> Values.atLeast(0, item, "each count")).toArray());
    try {
      return counts.times(arguments.natural("unit", 1));
    } catch (ArithmeticException _) {
      throw new ValueException("`" + name + "` times `unit` does not fit in 64 bits");
    }
  }

  /// A list with one item for each member.
  static List<Object> perMember(Object value, String name, CommunicatorValue comm) {
    if (value instanceof List<?> list && list.size() == comm.members().size()) {
      return Values.list(value, name);
    }
    throw Values.mustBe(
        "`" + name + "`",
        "a list with an item for each of the " + comm.members().size() + " members",
        value);
  }

  /// The same call with another size.
  static Signature resized(Signature call) {
    return new Signature(
        call.operation(),
        Math.max(1, 2 * call.count()),
        call.dtype(),
        call.reduction(),
        call.root(),
        call.tag(),
        null,
        call.receives());
  }
}
