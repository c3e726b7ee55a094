/// Why a job is slow: who waits for whom, whose work stands out, and what a replay without it
/// gains.
@NullMarked
package dev.gridlock.simulator.profile;

import org.jspecify.annotations.NullMarked;
