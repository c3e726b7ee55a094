/// Interprets a compiled scenario, one rank at a time, up to the rank's next call. It never decides
/// when a call completes.
@NullMarked
package dev.gridlock.simulator.interpreter;

import org.jspecify.annotations.NullMarked;
