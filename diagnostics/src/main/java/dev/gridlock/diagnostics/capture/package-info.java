/// Reads what `gridlock capture` leaves in its folder: a capture file for each process, and a
/// manifest.
@NullMarked
package dev.gridlock.diagnostics.capture;

import org.jspecify.annotations.NullMarked;
