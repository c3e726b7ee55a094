/// Puts a cause into the user's terms: steps, backward passes, their own source lines.
@NullMarked
package dev.gridlock.diagnostics.explain;

import org.jspecify.annotations.NullMarked;
