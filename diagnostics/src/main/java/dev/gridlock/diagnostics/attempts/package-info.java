/// Sorts what was read into the jobs and attempts that wrote it, and sets aside what belongs to
/// none.
@NullMarked
package dev.gridlock.diagnostics.attempts;

import org.jspecify.annotations.NullMarked;
