/// Schedules the ranks of a scenario or a replay. An [dev.gridlock.simulator.engine.Execution]
/// turns their programs into calls; the simulator or a runtime backend decides when those calls
/// complete.
@NullMarked
package dev.gridlock.simulator.engine;

import org.jspecify.annotations.NullMarked;
