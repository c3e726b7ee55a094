package dev.gridlock.runtime;

import dev.gridlock.runtime.cuda.Stress;
import dev.gridlock.runtime.data.DataCheck;
import dev.gridlock.runtime.work.BackendKind;
import dev.gridlock.simulator.trace.Trace;
import java.time.Duration;
import java.util.List;

/// What a run left.
///
/// @param backend the one that ran, never [BackendKind#AUTO]
/// @param description where the ranks ran: "12 ranks sharing one NVIDIA H200"
/// @param data how the received data compared with independently computed values
/// @param interrupted whether it was cut short; the trace then holds what had happened so far
/// @param stress on `cuda`, the counts for each signal and wait that hands data to another block
public record Run(
    Trace trace,
    BackendKind backend,
    String description,
    boolean sharedGpus,
    DataCheck data,
    Duration elapsed,
    boolean interrupted,
    List<Stress.Result> stress) {}
