/// The contract between a rank's program and the scheduler: what the rank does next, and the trace
/// into which it records its calls.
@NullMarked
package dev.gridlock.simulator.step;

import org.jspecify.annotations.NullMarked;
