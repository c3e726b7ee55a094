package dev.gridlock.runtime.driver;

import dev.gridlock.runtime.data.RankCall;
import dev.gridlock.runtime.work.BackendKind;
import dev.gridlock.runtime.work.RankCommand;
import dev.gridlock.simulator.engine.Execution;
import dev.gridlock.simulator.engine.Workload;
import dev.gridlock.simulator.matching.Matching;
import dev.gridlock.simulator.step.Step;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.Signature;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Describes calls that have just been made, so that a backend can carry them out.
final class LaunchBuilder {
  private final RunState runState;
  private final BackendKind backendKind;
  private final ReceiveCounts receiveCounts;
  private final @Nullable NcclCommunicators nccl;

  LaunchBuilder(
      Workload workload,
      RunState runState,
      BackendKind backendKind,
      @Nullable NcclCommunicators nccl) {
    this.receiveCounts = new ReceiveCounts(workload);
    this.runState = runState;
    this.backendKind = backendKind;
    this.nccl = nccl;
  }

  /// The calls on a stream form one launch. Any other call is a launch of its own.
  List<RankCommand.Launch> of(Step.Issue issue) {
    return runState.read(
        run -> {
          List<RankCommand.Launch> launches = new ArrayList<>();
          List<Integer> fused = new ArrayList<>();
          for (int call = issue.first(); call < issue.end(); call++) {
            if (run.calls().operation(call) == Operation.COMPUTE) {
              runState.computeOnStream(call);
            } else if (run.calls().lane(call) >= Calls.STREAM) {
              fused.add(call);
            } else {
              launches.add(launch(run, List.of(call)));
            }
          }
          if (!fused.isEmpty()) {
            launches.add(launch(run, fused));
          }
          return launches;
        });
  }

  private RankCommand.Launch launch(Execution run, List<Integer> calls) {
    int first = calls.getFirst();
    Signature signature = run.calls().signature(first);
    boolean onDevice =
        run.communicators().get(run.calls().communicator(first)).kind() != Communicator.Kind.HOST
            && !signature.operation().createsCommunicator();
    NcclCommunicators routing = onDevice ? nccl : null;
    return new RankCommand.Launch(
        run.calls().lane(first),
        onDevice,
        calls.stream().map(call -> rankCall(run, call, onDevice)).toList(),
        routing == null ? List.of() : calls.stream().map(call -> routing.route(run, call)).toList(),
        onDevice ? runState.benchmark().rounds(backendKind, signature) : 0);
  }

  private RankCall rankCall(Execution run, int call, boolean onDevice) {
    Matching matching = run.matching();
    Signature signature = run.calls().signature(call);
    int match = matching.matchOf(call);
    int position =
        switch (signature.operation()) {
          case SEND -> 0;
          case RECV -> 1;
          default -> matching.communicator(match).members().indexOf(run.calls().rank(call));
        };
    RankCall rankCall =
        new RankCall(
            call, match, matching.quorum(match), position, signature, runState.isDisputed(match));
    // A recording may lack the size, and NCCL would skip a call that is empty.
    boolean sizeless =
        onDevice
            && signature.count() == Signature.UNKNOWN
            && signature.sends() == null
            && signature.receives() == null;
    if (sizeless) {
      return rankCall.as(signature.operation(), 1);
    }
    return onDevice && nccl != null
        ? receiveCounts.complete(run.calls().rank(call), rankCall)
        : rankCall;
  }
}
