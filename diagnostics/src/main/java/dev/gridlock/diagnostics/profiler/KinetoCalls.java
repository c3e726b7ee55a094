package dev.gridlock.diagnostics.profiler;

import dev.gridlock.diagnostics.evidence.Operations;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.Signature;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/// Finds the communication calls among a file's events: NCCL's kernels with the arguments that the
/// host recorded for them, and gloo's spans.
final class KinetoCalls {
  private static final long MAX_ELEMENTS = 1L << 44;

  private final KinetoEvents events;
  private final Spans host;
  private final List<ProfiledCall> calls = new ArrayList<>();

  private KinetoCalls(KinetoEvents events) {
    this.events = events;
    host = events.host;
  }

  /// In the order of their launches. `launches` has the time at which each GPU span was launched.
  static List<ProfiledCall> in(KinetoEvents events, long[] launches) {
    KinetoCalls found = new KinetoCalls(events);
    found.addNccl(launches);
    found.addGloo();
    found.calls.sort(Comparator.comparingLong(ProfiledCall::launch));
    return found.calls;
  }

  private int[] hostSpans(Names.Meaning meaning) {
    return events.hostArguments.keySet().stream()
        .filter(span -> events.names.meaning(host.name(span)) == meaning)
        .sorted(Comparator.<Integer>comparingLong(host::start).thenComparing(span -> span))
        .mapToInt(Integer::intValue)
        .toArray();
  }

  private CallArguments argumentsOf(int span) {
    return events.hostArguments.getOrDefault(span, CallArguments.NONE);
  }

  private void addNccl(long[] launches) {
    Spans gpu = events.gpu;
    List<Integer> kernels =
        events.gpuArguments.keySet().stream()
            .filter(span -> events.names.meaning(gpu.name(span)) == Names.Meaning.NCCL_KERNEL)
            .sorted(
                Comparator.<Integer>comparingLong(span -> launches[span])
                    .thenComparingLong(gpu::start))
            .toList();
    int[] records = hostSpans(Names.Meaning.CALL_ARGUMENTS);
    int[] operators = hostSpans(Names.Meaning.CALL_OPERATOR);
    int next = 0;
    int nextOperator = 0;
    for (int kernel : kernels) {
      long launch = launches[kernel];
      CallArguments around = CallArguments.NONE;
      Operation outer = Operation.COLLECTIVE;
      List<Map.Entry<Operation, CallArguments>> messages = new ArrayList<>();
      for (; next < records.length && host.start(records[next]) <= launch; next++) {
        while (nextOperator < operators.length
            && host.start(operators[nextOperator]) <= host.start(records[next])) {
          nextOperator++;
        }
        CallArguments record = argumentsOf(records[next]);
        Operation operation =
            operation(record, records[next], nextOperator == 0 ? -1 : operators[nextOperator - 1]);
        if (operation.role() == Operation.Role.POINT_TO_POINT) {
          messages.add(Map.entry(operation, record));
        } else if (host.end(records[next]) >= launch) {
          around = record;
          outer = operation;
        }
      }
      addKernel(kernel, launch, around, outer, messages);
    }
  }

  /// Before PyTorch 2.2 a record has no name, and the operator around it tells.
  private Operation operation(CallArguments record, int span, int operator) {
    boolean enclosed = operator >= 0 && host.end(operator) >= host.end(span);
    return Operations.named(
        record.name().isEmpty() && enclosed
            ? events.names.text(host.name(operator))
            : record.name());
  }

  /// A batch of messages runs as one kernel that bears no arguments; theirs were recorded before
  /// it.
  private void addKernel(
      int kernel,
      long launch,
      CallArguments around,
      Operation outer,
      List<Map.Entry<Operation, CallArguments>> messages) {
    String kernelName = events.names.text(events.gpu.name(kernel)).replaceFirst("(?s)\\(.*", "");
    CallArguments own = events.gpuArguments.getOrDefault(kernel, CallArguments.NONE);
    Operation byKernel = Operations.named(kernelName);
    boolean carriesMessages = byKernel == Operation.SEND || byKernel == Operation.COLLECTIVE;
    List<Map.Entry<Operation, CallArguments>> parts = messages;
    if (!carriesMessages || messages.isEmpty()) {
      Operation named = own.name().isEmpty() ? outer : Operations.named(own.name());
      Operation operation = named == Operation.COLLECTIVE ? byKernel : named;
      parts =
          List.of(
              Map.entry(
                  operation,
                  own.group().isEmpty() && !around.equals(CallArguments.NONE) ? around : own));
    }
    for (int part = 0; part < parts.size(); part++) {
      CallArguments arguments = parts.get(part).getValue();
      calls.add(
          new ProfiledCall(
              signature(parts.get(part).getKey(), arguments),
              arguments,
              false,
              events.gpu.track(kernel),
              part > 0,
              arguments.groupSize() > 0
                  ? arguments.groupSize()
                  : arguments.inputs().size() > 7 ? arguments.input(-1) : -1,
              arguments.peerInGroup() >= 0 ? arguments.peerInGroup() : arguments.input(3),
              launch,
              events.gpu.start(kernel),
              events.gpu.end(kernel)));
    }
  }

  /// A collective runs on a worker thread, some time after the operator that asked for it.
  private void addGloo() {
    Map<Operation, Deque<Integer>> asked = new EnumMap<>(Operation.class);
    int[] operators = hostSpans(Names.Meaning.CALL_OPERATOR);
    int[] spans = hostSpans(Names.Meaning.GLOO_CALL);
    long[] ncclLaunches = calls.stream().mapToLong(ProfiledCall::launch).sorted().toArray();
    int next = 0;
    for (int span : spans) {
      for (; next < operators.length && host.start(operators[next]) <= host.start(span); next++) {
        int operator = operators[next];
        int launch = Math.abs(Arrays.binarySearch(ncclLaunches, host.start(operator)) + 1);
        if (launch >= ncclLaunches.length || ncclLaunches[launch] > host.end(operator)) {
          asked
              .computeIfAbsent(
                  Operations.named(events.names.text(host.name(operator))), _ -> new ArrayDeque<>())
              .add(operator);
        }
      }
      Operation operation = Operations.named(events.names.text(host.name(span)));
      Integer operator = asked.getOrDefault(operation, new ArrayDeque<>()).poll();
      boolean anySource = events.names.text(host.name(span)).contains("AnySource");
      calls.add(
          new ProfiledCall(
              signature(operation, argumentsOf(span)),
              argumentsOf(span),
              true,
              host.track(span),
              false,
              -1,
              operator == null || anySource ? -1 : argumentsOf(operator).input(2),
              operator == null ? host.start(span) : host.start(operator),
              host.start(span),
              host.end(span)));
    }
  }

  private static Signature signature(Operation operation, CallArguments arguments) {
    long count = Operations.count(operation, arguments.in(), arguments.out());
    if (operation == Operation.ALL_TO_ALL && arguments.groupSize() > 0 && arguments.in() > 0) {
      count = arguments.in() / arguments.groupSize();
    }
    return Signature.of(
        operation,
        count < 0 || count > MAX_ELEMENTS ? Signature.UNKNOWN : count,
        Operations.dtype(arguments.dtype()));
  }
}
