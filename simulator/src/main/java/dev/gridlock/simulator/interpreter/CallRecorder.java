package dev.gridlock.simulator.interpreter;

import static java.util.Objects.requireNonNull;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.scenario.code.ValueException;
import dev.gridlock.simulator.step.Recording;
import dev.gridlock.simulator.step.Step;
import dev.gridlock.simulator.trace.CallSite;
import dev.gridlock.simulator.trace.CallState;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.Signature;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Records the calls of a scenario's ranks: alone, fused in a group, or only planned.
final class CallRecorder {
  private final Recording recording;
  private final Calls calls;
  private final WorkLimit workLimit;

  private final List<Fault> faults;
  private final int[] countedByFault;

  private final boolean acknowledging;

  /// `acknowledging` is for a scenario with calls on memory; see [#acknowledge].
  CallRecorder(
      List<Fault> faults, Recording recording, WorkLimit workLimit, boolean acknowledging) {
    this.acknowledging = acknowledging;
    this.recording = recording;
    this.calls = recording.calls;
    this.workLimit = workLimit;

    this.faults = faults;
    this.countedByFault = new int[faults.size()];
  }

  int make(RankInterpreter interpreter, int communicator, Signature signature, int lane, int peer) {
    int number = calls.signatures().intern(signature);
    int site = interpreter.site(calls.sites());
    int call;
    if (interpreter.planning) {
      workLimit.spend(1);
      call = recording.plan(interpreter.rank, communicator, number, lane, site, peer);
    } else {
      workLimit.spendCall(interpreter.rank, calls.size());
      call = recording.make(interpreter.rank, communicator, number, lane, site, peer);
      calls.setPath(call, interpreter.path);
    }
    if (interpreter.group != null) {
      join(interpreter.group, call);
    }
    return call;
  }

  int local(RankInterpreter interpreter, Operation operation, int communicator) {
    return make(interpreter, communicator, Signature.of(operation), Calls.HOST, Calls.NONE);
  }

  int local(RankInterpreter interpreter, Signature signature) {
    return make(interpreter, Communicator.NONE, signature, Calls.HOST, Calls.NONE);
  }

  private void join(CallGroup group, int call) {
    int lane = calls.lane(call);
    if (lane == Calls.HOST) {
      throw new ValueException(
          "`" + calls.operation(call) + "` blocks the host, so it cannot stand in a group");
    } else if (lane == Calls.REQUEST) {
      group.requests.add(call);
    } else if (group.lane == Calls.HOST) {
      group.lane = lane;
    } else if (group.lane == lane) {
      calls.setFused(call);
    } else {
      throw new ValueException("the calls of one group must share a stream");
    }
  }

  void beginGroup(RankInterpreter interpreter) {
    if (interpreter.group == null) {
      interpreter.group = new CallGroup(calls.size());
    }
    interpreter.group.depth++;
  }

  /// As in NCCL, nothing is launched until the outermost group ends.
  @Nullable Step launchGroup(RankInterpreter interpreter) {
    CallGroup group = requireNonNull(interpreter.group);
    return --group.depth > 0 || group.first == calls.size()
        ? null
        : new Step.Issue(group.first, calls.size());
  }

  @Nullable Step awaitGroup(RankInterpreter interpreter) {
    CallGroup group = requireNonNull(interpreter.group);
    if (group.depth > 0) {
      return null;
    }
    interpreter.group = null;
    group.requests.forEach(request -> acknowledge(interpreter, request));
    return group.requests.isEmpty()
        ? null
        : await(interpreter, Operation.WAIT, Communicator.NONE, group.requests);
  }

  /// Blocks the host in a local call until the pending ones among `awaited` have completed.
  Step await(RankInterpreter interpreter, Operation operation, int communicator, IntList awaited) {
    return await(interpreter, Signature.of(operation), communicator, awaited);
  }

  Step await(RankInterpreter interpreter, Signature signature, int communicator, IntList awaited) {
    int call = make(interpreter, communicator, signature, Calls.HOST, Calls.NONE);
    IntList pending = new IntArrayList();
    for (int i = 0; i < awaited.size() && !interpreter.planning; i++) {
      if (calls.state(awaited.getInt(i)) == CallState.PENDING) {
        pending.add(awaited.getInt(i));
      }
    }
    return recording.await(call, pending);
  }

  /// Records that the host waits for this request, which orders memory even if it completed long
  /// ago.
  void acknowledge(RankInterpreter interpreter, int request) {
    recording.awaited(request);
    if (acknowledging && !interpreter.planning) {
      calls.complete(
          local(interpreter, Signature.tagged(Operation.WAIT, request + 1, null)), recording.now);
    }
  }

  CallSite site(RankInterpreter interpreter) {
    return calls.sites().get(interpreter.site(calls.sites()));
  }

  /// The injected fault that strikes at this call, if any.
  Fault.@Nullable Kind faultAt(RankInterpreter interpreter, Signature signature) {
    Fault.Kind struck = null;
    for (int i = 0; i < countedByFault.length; i++) {
      Fault fault = faults.get(i);
      if (!interpreter.planning
          && fault.counts(interpreter.rank, signature, interpreter.instruction().at().line())
          && ++countedByFault[i] == fault.nth()) {
        struck = fault.kind();
      }
    }
    return struck;
  }

  List<String> unusedFaults() {
    return IntStream.range(0, faults.size())
        .filter(i -> countedByFault[i] < faults.get(i).nth())
        .mapToObj(
            i ->
                "The fault "
                    + faults.get(i)
                    + " never struck: the rank made "
                    + Words.count(countedByFault[i], "such call")
                    + ".")
        .toList();
  }
}
