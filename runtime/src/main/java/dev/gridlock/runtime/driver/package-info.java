/// Drives the ranks' programs from real threads, and decides when a run is over. Nothing here
/// predicts a hang: calls are only paired, and a hang is the absence of progress.
@NullMarked
package dev.gridlock.runtime.driver;

import org.jspecify.annotations.NullMarked;
