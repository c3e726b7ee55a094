package dev.gridlock.simulator.interpreter;

import static java.util.stream.Collectors.joining;

import dev.gridlock.simulator.Words;
import dev.gridlock.simulator.scenario.ScenarioException;
import dev.gridlock.simulator.scenario.code.ValueException;
import dev.gridlock.simulator.scenario.code.Values;
import dev.gridlock.simulator.scenario.syntax.Constant;
import dev.gridlock.simulator.step.Recording;
import dev.gridlock.simulator.step.Step;
import dev.gridlock.simulator.trace.Calls;
import dev.gridlock.simulator.trace.Communicator;
import dev.gridlock.simulator.trace.Observation;
import dev.gridlock.simulator.trace.Operation;
import dev.gridlock.simulator.trace.Signature;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/// The built-in calls that involve no other rank: `compute`, `print` and `reject`.
final class LocalBuiltins {
  private static final long MAX_COMPUTE_NANOS = TimeUnit.DAYS.toNanos(1);
  private static final int MOST_PRINTS = 100_000;

  private final CallRecorder recorder;
  private final Recording recording;
  private int prints;

  LocalBuiltins(CallRecorder recorder, Recording recording) {
    this.recorder = recorder;
    this.recording = recording;
  }

  @Nullable Step compute(RankInterpreter interpreter, Arguments arguments, int lane) {
    Signature amount = SignatureReader.work(arguments);
    long nanos = duration(arguments);
    if (lane == Calls.HOST) {
      return new Step.Compute(recorder.local(interpreter, amount), nanos);
    }
    if (interpreter.group != null) {
      throw new ValueException("`compute` cannot stand in a group");
    }
    if (nanos > 0 && amount.count() != Signature.UNKNOWN) {
      throw new ValueException("on a stream, give a time or an amount of work, not both");
    }
    Signature signature =
        nanos > 0 ? Signature.of(Operation.COMPUTE, nanos, Signature.NANOS) : amount;
    int call = recorder.make(interpreter, Communicator.NONE, signature, lane, Calls.NONE);
    interpreter.setResult(new Request(call, Constant.NONE));
    return new Step.Issue(call, call + 1);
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

  @Nullable Step print(RankInterpreter interpreter, Arguments arguments) {
    if (!interpreter.planning && prints++ < MOST_PRINTS) {
      recording.observe(
          Observation.Kind.PRINTED,
          interpreter.rank,
          "",
          text(arguments),
          recorder.site(interpreter));
    } else if (!interpreter.planning && prints == MOST_PRINTS + 1) {
      recording.gaps.add("Only the first " + Words.count(MOST_PRINTS, "print") + " were kept.");
    }
    return null;
  }

  Step reject(RankInterpreter interpreter, Arguments arguments) {
    if (interpreter.planning) {
      return new Step.Stall();
    }
    throw new ScenarioException.Rejection(interpreter.instruction().at(), text(arguments));
  }

  private static String text(Arguments arguments) {
    return arguments.given().stream()
        .map(value -> value instanceof String text ? text : Values.show(value))
        .collect(joining(" "));
  }
}
