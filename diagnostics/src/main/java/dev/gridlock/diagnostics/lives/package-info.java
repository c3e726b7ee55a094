/// How each process and the job as a whole ended, from all sources together.
@NullMarked
package dev.gridlock.diagnostics.lives;

import org.jspecify.annotations.NullMarked;
